import { isUtf8 } from "node:buffer";
import { hasCode, headOf, MASK, messageOf, type Redactor, RoslinError } from "@roslin/base";
import type { FileAction, FileChange, FileRefusal, FileResult } from "@roslin/protocol";
import { decodeText, isWithin } from "@roslin/system";
import { GUIDE } from "../glance.ts";
import type { Sandbox } from "../sandbox.ts";
import { load, replace } from "./access.ts";
import { edited, hasEdit, rewritten } from "./text.ts";
import type { SeenVersions } from "./versions.ts";

const MAX_BYTES = 8 * 1024 * 1024;
const MAX_GUIDE_BYTES = 256 * 1024;
/** A person or a command can change a file while it is being edited. The edit is then made on what they left. */
const TRIES = 5;

const refused = (why: FileRefusal): FileResult => ({ state: "refused", why });

/** `read`, `write` and `edit`, for one clone. A change is made just as it was meant, or not at all. */
export class FileTools {
  constructor(
    private readonly sandbox: Sandbox,
    private readonly seen: SeenVersions,
    private readonly redactor: Redactor,
  ) {}

  read(file: Extract<FileAction, { action: "read" }>): Promise<FileResult> {
    return this.readPage(file).catch(ifLost);
  }

  /** `draft` is a name that nothing else has, for a folder beside the file. */
  async change(file: FileChange, draft: string): Promise<FileResult> {
    for (let tries = 1; ; tries++) {
      const result = await this.tryChange(file, draft).catch(ifLost);
      const isOvertaken = file.action === "edit" && result.state === "refused" && result.why === "stale";
      if (!isOvertaken || tries === TRIES) return result;
    }
  }

  /** The start of the workspace's AGENTS.md. It is read from within, so a link in it leads nowhere else. */
  async guide(): Promise<string | null> {
    const found = await load(this.sandbox, `${this.sandbox.enclosure.folders.workspace}/${GUIDE}`, 1, MAX_GUIDE_BYTES);
    if (found.state !== "loaded" || !found.bytes) return null;
    try {
      return this.redactor.text(decodeText(found.bytes, GUIDE, found.bytes.length === MAX_GUIDE_BYTES)).trim() || null;
    } catch (error) {
      throw new RoslinError("setup", messageOf(error));
    }
  }

  private async readPage({ path, firstLine, maxChars }: Extract<FileAction, { action: "read" }>): Promise<FileResult> {
    const found = await load(this.sandbox, path, 1, MAX_BYTES + 1);
    if (found.state !== "loaded") return found;
    const { realPath, bytes } = found;
    if (this.maskOver(realPath)?.kind === "hidden") return refused("hidden");
    if (!bytes) {
      this.seen.missed(realPath);
      return refused("missing");
    }

    // More than enough bytes, so that neither a character nor a secret is cut within what is shown.
    const pageBytes = maxChars * 4 + 1024;
    const isHuge = bytes.length > MAX_BYTES;
    const far = isHuge ? await load(this.sandbox, path, firstLine, pageBytes) : null;
    if (far && far.state !== "loaded") return far;
    const page = far ? (far.bytes ?? Buffer.alloc(0)) : fromLine(bytes, firstLine).subarray(0, pageBytes);
    // The cut may lie within a character.
    const isReadable = isHuge ? [0, 1, 2, 3].some((cut) => isText(page.subarray(0, page.length - cut))) : isText(bytes);
    if (!isReadable) return refused("binary");

    const text = this.redactor.text(page.toString());
    if (text.length <= maxChars && page.length < pageBytes) {
      this.seen.read(realPath, bytes, firstLine, null);
      return { state: "read", text, nextLine: null };
    }
    const start = headOf(text, maxChars);
    const hasWholeLine = start.includes("\n");
    const shown = hasWholeLine ? start.slice(0, start.lastIndexOf("\n")) : `${start}…`;
    const nextLine = firstLine + shown.split("\n").length;
    this.seen.read(realPath, bytes, firstLine, hasWholeLine ? nextLine : firstLine);
    return { state: "read", text: shown, nextLine };
  }

  private async tryChange(file: FileChange, draft: string): Promise<FileResult> {
    const found = await load(this.sandbox, file.path, 1, MAX_BYTES + 1, file.action === "write" ? "prepare" : "read");
    if (found.state !== "loaded") return found;
    const { realPath, bytes: before } = found;
    const mask = this.maskOver(realPath);
    if (mask) return refused(mask.kind === "hidden" ? "hidden" : "read_only");

    const text = file.action === "write" ? this.toWrite(file, realPath, before) : toEdit(file, before);
    if (typeof text !== "string") return text;
    if (before && this.masksASecret(before.toString(), text)) return refused("masked");
    const content = Buffer.from(text);
    const expected = before && before.length <= MAX_BYTES ? before : null;
    const result = await replace(this.sandbox, { path: realPath, content, expected, draft });
    if (result.state !== "written") return result;

    if (file.action === "write") this.seen.wrote(realPath, content);
    else if (before) this.seen.edited(realPath, before, content);
    return {
      ...result,
      ...(file.action === "write" && text !== file.content && { kept: true }),
      ...(masksIn(text) > masksIn(before?.toString() ?? "") && { hasMask: true }),
    };
  }

  private toWrite(
    file: Extract<FileChange, { action: "write" }>,
    path: string,
    before: Buffer | null,
  ): string | FileResult {
    if (!before || file.outright) return file.content;
    const objection =
      this.seen.objection(path, before) ?? (before.length <= MAX_BYTES && !isText(before) ? "binary" : null);
    if (objection) return refused(objection);
    return isText(before) ? rewritten(before.toString(), file.content) : file.content;
  }

  /** Whether a secret that the file had would be gone, and a mask be there that it had not. */
  private masksASecret(before: string, after: string): boolean {
    const secretsIn = (text: string) => masksIn(this.redactor.text(text)) - masksIn(text);
    return masksIn(after) > masksIn(before) && secretsIn(after) < secretsIn(before);
  }

  private maskOver(realPath: string) {
    const { plan, enclosure } = this.sandbox;
    return plan.masks.find(
      ({ kind, path }) => kind !== "pinned" && isWithin(realPath, `${enclosure.folders.workspace}/${path}`),
    );
  }
}

function toEdit(file: Extract<FileChange, { action: "edit" }>, before: Buffer | null): string | FileResult {
  if (!before) return refused("missing");
  if (before.length > MAX_BYTES) return refused("too_large");
  if (!isText(before)) return refused("binary");
  const text = before.toString();
  if (file.unlessMade && hasEdit(text, file.old, file.new)) return { state: "written", bytes: before.length };
  const result = edited(text, file.old, file.new);
  if ("text" in result) return result.text;
  if (result.matches > 1) return { state: "ambiguous", matches: result.matches };
  return refused(file.old.includes(MASK) ? "masked" : "no_match");
}

function masksIn(text: string): number {
  return text.split(MASK).length - 1;
}

function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

function fromLine(bytes: Buffer, line: number): Buffer {
  let start = 0;
  for (let at = 1; at < line && start < bytes.length; at++) start = bytes.indexOf("\n", start) + 1 || bytes.length;
  return bytes.subarray(start);
}

function ifLost(error: unknown): FileResult {
  if (hasCode(error, "unavailable")) return refused("lost");
  throw error;
}
