import { posix } from "node:path";
import { compareTexts, messageOf, type Redactor } from "@roslin/base";
import { type ListText, MAX_LIST_BYTES } from "@roslin/protocol";
import { decodeText, isWithin } from "@roslin/system";
import picomatch from "picomatch";
import type { Sandbox } from "../sandbox.ts";
import { load } from "./access.ts";

// A list that clones may have written is read from inside a sandbox, where a link leads to nothing that they cannot see.

/** Prints the paths from $2 down to the depth $3, in the workspace $1. It does not enter `.git`. */
const FIND = `cd "$1" && { [ ! -e "$2" ] || find -H "$2" -maxdepth "$3" -name .git -prune -o -print0 2>/dev/null; }`;
const MAX_DEPTH = 100;

/** `name` is how a fault refers to the file. */
export async function readListFile(sandbox: Sandbox, redactor: Redactor, path: string, name = path): Promise<ListText> {
  const found = await load(sandbox, path, 1, MAX_LIST_BYTES + 1);
  if (found.state !== "loaded")
    return { fault: `${name} cannot be read: ${found.state === "failed" ? found.message : "it is not a file"}.` };
  const { bytes, realPath } = found;
  const { launch, handle } = sandbox;
  if (
    launch.masks.some(
      (mask) => mask.kind === "hidden" && isWithin(realPath, `${handle.folders.workspace}/${mask.path}`),
    )
  )
    return { fault: `${name} is hidden from clones.` };
  if (!bytes) return { fault: `There is no file ${name}.`, isMissing: true };
  if (bytes.length > MAX_LIST_BYTES)
    return { fault: `${name} is over the limit of ${MAX_LIST_BYTES / 1024 ** 2} MiB.` };
  try {
    return { text: redactor.text(decodeText(bytes, name)) };
  } catch (error) {
    return { fault: messageOf(error) };
  }
}

/** The paths of the workspace that match a pattern, as a JSON array. */
export async function findPaths({ handle }: Sandbox, typed: string): Promise<ListText> {
  const pattern = posix.normalize(typed).replace(/\/$/, "");
  const { base, glob } = picomatch.scan(pattern, { unescape: true });
  const depth = glob.includes("**") ? MAX_DEPTH : glob.split("/").length;
  const { output, exitCode } = await handle.control.run(FIND, handle.folders.workspace, `./${base}`, String(depth));
  if (exitCode !== 0)
    return { fault: `${typed} cannot be searched: a folder is unreadable, or the sandbox lacks \`find\`.` };
  const isMatch = picomatch(pattern, { posix: true });
  const paths = output
    .toString()
    .split("\0")
    .slice(0, -1)
    .map((path) => posix.normalize(path));
  return { text: JSON.stringify(paths.filter((path) => isMatch(path)).sort(compareTexts)) };
}
