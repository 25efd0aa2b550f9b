import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, RoslinError } from "@roslin/base";
import type { Home } from "@roslin/system";
import { withScratch } from "../storage/scratch.ts";
import type { ExportedFile } from "./format.ts";

const MAX_BYTES = 128 * 1024 * 1024;

export interface Packed {
  files: ExportedFile[];
  /** The paths that hold a secret. */
  withheld: string[];
}

/** Everything in a folder except `hidden`. Links are kept as links, and never followed. */
export function packFolder(root: string, hidden: string[], holdsSecret: (content: Buffer) => boolean): Packed {
  const packed: Packed = { files: [], withheld: [] };
  if (!existsSync(root)) return packed;
  const real = realpathSync(root);
  const skipped = new Set(hidden.filter(existsSync).map((path) => realpathSync(path)));
  const queue = readdirSync(real).sort();
  let bytes = 0;
  for (const path of queue) {
    const whole = join(real, path);
    const stat = lstatSync(whole);
    if (stat.isSymbolicLink()) {
      packed.files.push({ path, type: "link", target: readlinkSync(whole) });
    } else if (stat.isDirectory() && !skipped.has(whole)) {
      packed.files.push({ path, type: "folder" });
      for (const name of readdirSync(whole).sort()) queue.push(`${path}/${name}`);
    } else if (stat.isFile()) {
      bytes += stat.size + path.length;
      if (bytes > MAX_BYTES) {
        const fix = "Export without --workspace, and copy the folder yourself.";
        throw new RoslinError("too_large", `${root} holds over ${MAX_BYTES / 1024 ** 2} MiB. ${fix}`);
      }
      const content = readFileSync(whole);
      if (skipped.has(whole) || basename(path) === ".env" || holdsSecret(content)) packed.withheld.push(path);
      else packed.files.push({ path, type: "file", mode: stat.mode & 0o777, base64: content.toString("base64") });
    }
  }
  return packed;
}

/** Puts all the files there or none, and returns the paths that it made. A folder that has them already will do. */
export async function unpackFolder(home: Home, root: string, files: ExportedFile[]): Promise<string[]> {
  const stray = files.find(({ path }) => path.split("/").some((part) => /^\.{0,2}$/.test(part)));
  if (stray) throw new RoslinError("bad_input", `The export names a file outside its workspace: ${stray.path}`);
  const isThere = existsSync(root);
  if (isThere && (!statSync(root).isDirectory() || readdirSync(root).length > 0)) {
    if (files.length > 0 && files.every((file) => holds(root, file))) return [];
    const fix = "Name a new or empty folder with --workspace.";
    throw new RoslinError("conflict", `${root} holds other files than the export does. ${fix}`);
  }

  mkdirSync(dirname(root), { recursive: true });
  return withScratch(home, isThere ? join(root, ".importing-") : `${root}.importing-`, (draft) => {
    mkdirSync(draft);
    // Links come last, and only once every folder is there, so that nothing is written through one.
    for (const { path, type } of files)
      mkdirSync(join(draft, type === "folder" ? path : dirname(path)), { recursive: true });
    for (const file of files)
      if (file.type === "file")
        writeFileSync(join(draft, file.path), file.base64, { encoding: "base64", mode: file.mode & 0o777 });
    for (const file of files) if (file.type === "link") symlinkSync(file.target, join(draft, file.path));
    // A folder that is there may be a mount, or where a shell stands, so it is filled and not replaced.
    const moved = isThere ? readdirSync(draft) : [""];
    for (const name of moved) renameSync(join(draft, name), join(root, name));
    return moved.map((name) => join(root, name));
  }).catch((error) => {
    throw new RoslinError("setup", `The files cannot be put in ${root}: ${messageOf(error)}. Name another folder.`);
  });
}

function holds(root: string, file: ExportedFile): boolean {
  try {
    const path = join(root, file.path);
    if (file.type === "link") return readlinkSync(path) === file.target;
    return file.type === "folder" ? lstatSync(path).isDirectory() : readFileSync(path, "base64") === file.base64;
  } catch {
    return false;
  }
}
