import { isUtf8 } from "node:buffer";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodeText, randomId } from "@roslin/machine";
import { type FileAction, type FileResult, hasCode, headOf, oneLine, type Redactor } from "@roslin/protocol";
import { GUIDE } from "./glance.ts";
import type { Sandbox } from "./sandbox.ts";

const MAX_EDIT_BYTES = 8 * 1024 * 1024;
const MAX_GUIDE_BYTES = 256 * 1024;
const MISSING = 70;
const NOT_A_FILE = 71;

/** Goes to the terminal's folder ($1 is the state folder), and leaves the path ($2) in $file. */
const PREAMBLE = `
  { IFS= read -r folder <"$1/folder" && cd "$folder"; } 2>/dev/null
  case $2 in /*) file=$2 ;; "~/"*) file=$HOME/\${2#"~/"} ;; *) file=./$2 ;; esac
  [ -f "$file" ] || [ ! -e "$file" ] || exit ${NOT_A_FILE}`;
const READ = `[ -f "$file" ] || exit ${MISSING}; [ -r "$file" ] || exec cat "$file"; tail -n "+$3" "$file" 2>/dev/null | head -c "$4"`;
const WRITE = 'mkdir -p "${file%/*}/" && cat "$3" >"$file"';

/** Reads, writes or edits a file from within the sandbox, so that a path means just what it means to the shell. */
export async function actOnFile(sandbox: Sandbox, file: FileAction, redactor: Redactor): Promise<FileResult> {
  try {
    if (file.action === "write") return await write(sandbox, file.path, file.content);
    return await (file.action === "read" ? read(sandbox, file, redactor) : edit(sandbox, file));
  } catch (error) {
    if (hasCode(error, "unavailable")) return { state: "refused", why: "lost" };
    throw error;
  }
}

/** The start of the workspace's AGENTS.md, however it was saved. It is read from within, so a link in it leads nowhere else. */
export async function readGuide(sandbox: Sandbox, redactor: Redactor): Promise<string | null> {
  const bytes = await inside(
    sandbox,
    READ,
    `${sandbox.enclosure.folders.workspace}/${GUIDE}`,
    "1",
    String(MAX_GUIDE_BYTES),
  );
  if (!Buffer.isBuffer(bytes)) return null;
  // Half of a character at the cut would make all of it look like another encoding.
  const isCutUtf8 = bytes.length === MAX_GUIDE_BYTES && isUtf8(bytes.subarray(0, bytes.lastIndexOf("\n")));
  return redactor.text(decodeText(isCutUtf8 ? Buffer.from(bytes.toString()) : bytes)).trim() || null;
}

async function read(
  sandbox: Sandbox,
  file: Extract<FileAction, { action: "read" }>,
  redactor: Redactor,
): Promise<FileResult> {
  const { path, firstLine, maxChars } = file;
  // More than enough bytes, so that neither a character nor a secret is cut within what is shown.
  const bytes = await inside(sandbox, READ, path, String(firstLine), String(maxChars * 4 + 1024));
  if (!Buffer.isBuffer(bytes)) return bytes;
  if (bytes.includes(0)) return { state: "refused", why: "binary" };
  const text = redactor.text(bytes.toString());
  if (text.length <= maxChars) return { state: "read", text, nextLine: null };
  const start = headOf(text, maxChars);
  const shown = start.includes("\n") ? start.slice(0, start.lastIndexOf("\n")) : `${start}…`;
  return { state: "read", text: shown, nextLine: firstLine + shown.split("\n").length };
}

async function edit(sandbox: Sandbox, file: Extract<FileAction, { action: "edit" }>): Promise<FileResult> {
  const bytes = await inside(sandbox, READ, file.path, "1", String(MAX_EDIT_BYTES + 1));
  if (!Buffer.isBuffer(bytes)) return bytes;
  if (bytes.length > MAX_EDIT_BYTES) return { state: "refused", why: "too_large" };
  if (!isUtf8(bytes)) return { state: "refused", why: "binary" };
  const text = bytes.toString();
  // A model writes "\n" even for a file whose lines end in "\r\n".
  const isCrlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
  const fit = (typed: string) => (isCrlf ? typed.replace(/\r?\n/g, "\r\n") : typed);
  const parts = file.old === "" ? [text] : text.split(fit(file.old));
  const isMade = file.new !== "" && text.includes(fit(file.new)) && (parts.length === 1 || file.new.includes(file.old));
  if (file.unlessMade && isMade) return { state: "written", bytes: bytes.length };
  if (parts.length === 1) return { state: "refused", why: "no_match" };
  if (parts.length > 2) return { state: "ambiguous", matches: parts.length - 1 };
  return write(sandbox, file.path, parts.join(fit(file.new)));
}

async function write(sandbox: Sandbox, path: string, content: string): Promise<FileResult> {
  const name = `content-${randomId(4)}`;
  const staged = join(sandbox.plan.folders.shared, name);
  writeFileSync(staged, content);
  try {
    const result = await inside(sandbox, WRITE, path, `${sandbox.enclosure.folders.shared}/${name}`);
    return Buffer.isBuffer(result) ? { state: "written", bytes: Buffer.byteLength(content) } : result;
  } finally {
    rmSync(staged);
  }
}

/** What the script printed, or why it failed. */
async function inside({ enclosure }: Sandbox, script: string, ...args: string[]): Promise<Buffer | FileResult> {
  const { exitCode, output } = await enclosure.control.run(`${PREAMBLE}\n${script}`, enclosure.folders.state, ...args);
  if (exitCode === 0) return output;
  if (exitCode === MISSING) return { state: "refused", why: "missing" };
  if (exitCode === NOT_A_FILE) return { state: "refused", why: "not_a_file" };
  return { state: "failed", message: oneLine(output.toString().replace(/^\S*sh: (line )?\d+: /, ""), 300) };
}
