import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { oneLine } from "@roslin/base";
import type { FileResult } from "@roslin/protocol";
import { randomId } from "@roslin/system";
import type { Sandbox } from "../sandbox.ts";
import script from "./files.sh";
import type { Span } from "./spans.ts";

// Files are accessed from inside the sandbox, so that a path means the same as it does to a command.

const EXIT = { missing: 70, notAFile: 71, changed: 72 };

interface Loaded {
  state: "loaded";
  /** The path inside the sandbox, with links resolved. */
  realPath: string;
  /** Null if there is no such file. */
  bytes: Buffer | null;
}

/** `firstByte` counts from 1. `prepare` first makes the file's folder, without which its real path cannot be known. */
export async function load(
  sandbox: Sandbox,
  path: string,
  firstByte: number,
  maxBytes: number,
  how: "read" | "prepare" = "read",
): Promise<Loaded | FileResult> {
  const { exitCode, output } = await run(sandbox, path, how, String(firstByte), String(maxBytes));
  const end = output.indexOf(0);
  const rest = output.subarray(end + 1);
  if (exitCode !== 0 && exitCode !== EXIT.missing) return failure(exitCode, rest);
  return { state: "loaded", realPath: output.toString("utf8", 0, end), bytes: exitCode === 0 ? rest : null };
}

/** The bytes of a line, in a file that is too large to load. */
export async function locate(sandbox: Sandbox, path: string, line: number): Promise<Span | FileResult> {
  const { exitCode, output } = await run(sandbox, path, "locate", String(line));
  const [, from, to] = /^\s*(\d+)\s+(\d+)\s*$/.exec(output.toString()) ?? [];
  return to === undefined ? failure(exitCode, output) : { from: Number(from), to: Number(to) };
}

/** Replaces a file's content completely or not at all. It is refused as stale if the file differs from `expected`. */
export async function replace(
  sandbox: Sandbox,
  { path, content, expected, draft }: { path: string; content: Buffer; expected: Buffer | null; draft: string },
): Promise<FileResult> {
  const name = `content-${randomId(4)}`;
  const [outside, inside] = [join(sandbox.launch.folders.shared, name), `${sandbox.handle.folders.shared}/${name}`];
  try {
    writeFileSync(outside, content);
    if (expected) writeFileSync(`${outside}.old`, expected);
    const { exitCode, output } = await run(sandbox, path, "replace", inside, expected ? `${inside}.old` : "", draft);
    return exitCode === 0 ? { state: "written", bytes: content.length } : failure(exitCode, output);
  } finally {
    for (const staged of [outside, `${outside}.old`]) rmSync(staged, { force: true });
  }
}

export async function removeDraft(sandbox: Sandbox, path: string, draft: string): Promise<void> {
  await run(sandbox, path, "tidy", draft);
}

function run({ handle }: Sandbox, ...args: string[]) {
  return handle.control.run(script, handle.folders.state, ...args);
}

function failure(exitCode: number, output: Buffer): FileResult {
  if (exitCode === EXIT.notAFile) return { state: "refused", why: "not_a_file" };
  if (exitCode === EXIT.changed) return { state: "refused", why: "stale" };
  return { state: "failed", message: oneLine(output.toString().replace(/^\S*sh: (line )?\d+: /, ""), 300) };
}
