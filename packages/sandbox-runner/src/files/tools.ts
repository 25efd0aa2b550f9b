import { hasCode, MASK, type Redactor } from "@roslin/base";
import { imageFormatOf, MAX_IMAGE_BYTES, prepareImage } from "@roslin/images";
import {
  type ChangeDetails,
  type FileAction,
  type FileChange,
  type FileEdit,
  type FileRead,
  type FileRefusal,
  type FileResult,
  replacementsOf,
} from "@roslin/protocol";
import { isText, isWithin } from "@roslin/system";
import type { Sandbox } from "../sandbox.ts";
import { load, locate, replace } from "./access.ts";
import { diffOf } from "./diff.ts";
import { applyEdits, detailsOf } from "./edits.ts";
import { hasPastedNumbers, looksPasted } from "./line-numbers.ts";
import { linesIn, pageOf, spanOfLine, windowFor } from "./page.ts";
import type { Splice } from "./spans.ts";
import { hasEdit, rewritten } from "./text.ts";
import type { SeenVersions } from "./versions.ts";

const MAX_BYTES = 8 * 1024 * 1024;
/** A user or a command can change a file while it is being edited. The edit is then applied to the new content. */
const MAX_EDIT_TRIES = 5;

type FileWrite = Extract<FileAction, { action: "write" }>;

/** What a file is to hold. An edit has the `rounds` of splices that led to it. */
interface NewText {
  text: string;
  rounds?: Splice[][];
  details(): ChangeDetails;
}

const refused = (why: FileRefusal): FileResult => ({ state: "refused", why });

/** The `read`, `write` and `edit` tools. A change is made exactly as it was asked for, or not at all. */
export class FileTools {
  constructor(
    private readonly sandbox: Sandbox,
    private readonly seen: SeenVersions,
    private readonly redactor: Redactor,
  ) {}

  read(file: FileRead): Promise<FileResult> {
    return this.readPage(file).catch(ifLost);
  }

  /** `draft` is a unique name for a temporary folder beside the file. */
  async change(file: FileChange, draft: string): Promise<FileResult> {
    for (let tries = 1; ; tries++) {
      const result = await this.tryChange(file, draft).catch(ifLost);
      const shouldRetry = file.action === "edit" && result.state === "refused" && result.why === "stale";
      if (!shouldRetry || tries === MAX_EDIT_TRIES) return result;
    }
  }

  private async readPage(file: FileRead): Promise<FileResult> {
    const found = await load(this.sandbox, file.path, 1, MAX_BYTES + 1);
    if (found.state !== "loaded") return found;
    const { realPath, bytes } = found;
    if (this.maskOver(realPath)?.kind === "hidden") return refused("hidden");
    if (!bytes) {
      this.seen.foundMissing(realPath);
      return refused("missing");
    }
    const isHuge = bytes.length > MAX_BYTES;
    if (imageFormatOf(bytes)) return this.readImage(realPath, isHuge ? null : bytes);
    if (!isHuge && !isText(bytes)) return refused("binary");

    const line = isHuge ? await locate(this.sandbox, realPath, file.firstLine) : spanOfLine(bytes, file.firstLine);
    if ("state" in line) return line;
    const start = line.from + (file.column ?? 1) - 1;
    if (start > line.from && start >= line.to) return refused("short_line");
    const { from, to } = windowFor(start, file);
    const far = isHuge ? await load(this.sandbox, realPath, from + 1, to - from) : null;
    if (far && far.state !== "loaded") return far;
    const window = far ? far.bytes : bytes.subarray(from, to);
    if (!window) return refused("missing");

    const result = pageOf(window, start, file, this.redactor);
    if (!result) return refused("binary");
    this.seen.read(realPath, bytes, result.shown);
    return { state: "read", ...result.page, ...(file.detailed && !isHuge && { totalLines: linesIn(bytes) }) };
  }

  /** `loaded` is null if only the start of the file has been loaded. */
  private async readImage(realPath: string, loaded: Buffer | null): Promise<FileResult> {
    if (loaded) return { state: "image", image: await prepareImage(loaded) };
    const found = await load(this.sandbox, realPath, 1, MAX_IMAGE_BYTES + 1);
    if (found.state !== "loaded") return found;
    return found.bytes ? this.readImage(realPath, found.bytes) : refused("missing");
  }

  private async tryChange(file: FileChange, draft: string): Promise<FileResult> {
    const found = await load(this.sandbox, file.path, 1, MAX_BYTES + 1, file.action === "write" ? "prepare" : "read");
    if (found.state !== "loaded") return found;
    const { realPath, bytes: before } = found;
    const mask = this.maskOver(realPath);
    if (mask) return refused(mask.kind === "hidden" ? "hidden" : mask.kind === "protected" ? "protected" : "read_only");
    if (this.isProtected(realPath)) return refused("protected");

    const made = file.action === "write" ? this.toWrite(file, realPath, before) : this.toEdit(file, before);
    if ("state" in made) return made;
    const { text } = made;
    if (before && this.replacesSecret(before.toString(), text)) return refused("masked");
    const content = Buffer.from(text);
    const expected = before && before.length <= MAX_BYTES ? before : null;
    const result = await replace(this.sandbox, { path: realPath, content, expected, draft });
    if (result.state !== "written") return result;

    if (before && made.rounds) this.seen.edited(realPath, before, content, made.rounds);
    else this.seen.wrote(realPath, content);
    const diff = diffOf(before, content, this.redactor);
    return {
      ...result,
      ...(diff !== "" && { diff }),
      ...(file.action === "write" && text !== file.content && { kept: true }),
      ...(countRedactions(text) > countRedactions(before?.toString() ?? "") && { hasMask: true }),
      ...(file.detailed && made.details()),
    };
  }

  private toWrite(file: FileWrite, path: string, before: Buffer | null): NewText | FileResult {
    const { content } = file;
    const details = () => (!before && looksPasted(content) ? { hasNumbers: true as const } : {});
    if (!before || file.outright) return { text: content, details };
    const refusal =
      this.seen.whyNotWritable(path, before) ?? (before.length <= MAX_BYTES && !isText(before) ? "binary" : null);
    if (refusal) return refused(refusal);
    if (!isText(before)) return { text: content, details };
    const old = before.toString();
    if (file.detailed && hasPastedNumbers(content, old)) return refused("numbered");
    return { text: rewritten(old, content), details };
  }

  private toEdit(file: FileEdit, before: Buffer | null): NewText | FileResult {
    if (!before) return refused("missing");
    if (before.length > MAX_BYTES) return refused("too_large");
    if (!isText(before)) return refused("binary");
    const text = before.toString();
    if ("old" in file && file.unlessMade && hasEdit(text, file)) return { state: "written", bytes: before.length };
    const replacements = replacementsOf(file);
    const done = applyEdits(text, replacements, { detailed: file.detailed, redactor: this.redactor });
    return "state" in done ? done : { ...done, details: () => detailsOf(done, replacements, this.redactor) };
  }

  /** Whether the change would overwrite a secret in the file with the placeholder that the model was shown for it. */
  private replacesSecret(before: string, after: string): boolean {
    const secretsIn = (text: string) => countRedactions(this.redactor.text(text)) - countRedactions(text);
    return countRedactions(after) > countRedactions(before) && secretsIn(after) < secretsIn(before);
  }

  private isProtected(realPath: string): boolean {
    const { launch, handle } = this.sandbox;
    const root = `${handle.folders.workspace}/`;
    return realPath.startsWith(root) && launch.isProtected(realPath.slice(root.length));
  }

  private maskOver(realPath: string) {
    const { launch, handle } = this.sandbox;
    return launch.masks.find(
      ({ kind, path }) => kind !== "pinned" && isWithin(realPath, `${handle.folders.workspace}/${path}`),
    );
  }
}

function countRedactions(text: string): number {
  return text.split(MASK).length - 1;
}

function ifLost(error: unknown): FileResult {
  if (hasCode(error, "unavailable")) return refused("lost");
  throw error;
}
