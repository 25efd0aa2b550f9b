import { headOf, type Redactor, tailOf } from "@roslin/base";
import type { Output } from "@roslin/protocol";
import type { OutputFile } from "./output-file.ts";
import type { Recording } from "./recorder.ts";
import { countLines, render } from "./screen.ts";

/** Raw output kept at each end. It is more than is shown, because much of it may be control codes. */
const WINDOW_CHARS = 128 * 1024;
/** Bounds the terminal emulator's memory, which grows with the number of lines. */
const WINDOW_LINES = 4000;

/** One command's output, in bounded memory however much there is. */
export class Capture {
  /** The last few characters, which show whether the output ends in a prompt. */
  lastOutput = "";
  private head = "";
  private tail = "";
  private omitted = 0;
  /** The dropped output only redrew one line, as a progress bar does, so nothing visible was lost. */
  private onlyRedrawsDropped = true;
  private readonly stream: ReturnType<Redactor["stream"]>;

  constructor(
    private readonly file: OutputFile,
    private readonly recording: Pick<Recording, "write" | "close">,
    private readonly redactor: Redactor,
    /** The path of the command's file. It is cut from the shell's error messages, so that equal errors look equal. */
    private readonly script: string,
  ) {
    this.stream = redactor.stream();
  }

  write(chunk: string): void {
    this.lastOutput = (this.lastOutput + chunk.slice(-200)).slice(-200);
    this.keep(this.stream.write(chunk));
  }

  /** Releases any text that was held back as the possible start of a secret. */
  flush(): void {
    this.keep(this.stream.end());
  }

  close(): void {
    this.flush();
    this.file.close();
    this.recording.close();
  }

  /** The output since the last call, in about `maxChars` at most. */
  async take(maxChars: number): Promise<Output> {
    const { head, tail, omitted, onlyRedrawsDropped } = this;
    Object.assign(this, { head: "", tail: "", omitted: 0, onlyRedrawsDropped: true });
    const whole = omitted === 0 ? head + tail : onlyRedrawsDropped ? joinRedraws(head, tail) : null;
    const parts = whole === null ? firstAndLastLines(head, maxChars, tail) : firstAndLastLines(whole, maxChars);
    // Redact again, because a secret with colour codes inside it can be recognised only after rendering.
    const [first = "", last = ""] = await Promise.all(
      parts.texts.map(async (raw) => this.redactor.text(await render(raw)).replaceAll(`${this.script}:`, "shell:")),
    );
    const dropped = parts.omitted + (whole === null ? omitted : 0);
    if (dropped === 0 && first.trimEnd().length <= maxChars)
      return { head: first.trimEnd(), omitted: 0, tail: "", file: null };

    const start = headOf(first, maxChars / 2).replace(/\n[^\n]{0,200}$/, "");
    const end = tailOf(dropped === 0 ? first : last, maxChars / 2).replace(/^[^\n]{0,200}\n(?=.)/, "");
    const left = Buffer.byteLength(first + last) - Buffer.byteLength(start + end);
    return { head: start, omitted: dropped + left, tail: end.trimEnd(), file: this.file.path() };
  }

  private keep(text: string): void {
    this.file.write(text);
    this.recording.write(text);
    const start = this.tail === "" ? headOf(text, WINDOW_CHARS - this.head.length) : "";
    this.head += start;
    this.tail += text.slice(start.length);
    if (this.tail.length <= 2 * WINDOW_CHARS) return;
    const kept = tailOf(this.tail, WINDOW_CHARS);
    const dropped = this.tail.slice(0, -kept.length);
    this.onlyRedrawsDropped &&= !dropped.includes("\n") && dropped.includes("\r");
    this.omitted += bytesOf(dropped);
    this.tail = kept;
  }
}

/** Joins output from before and after a gap, at the start of a redraw, so that no two halves of redraws are mixed. */
function joinRedraws(head: string, tail: string): string | null {
  const from = tail.search(/[\r\n]/);
  if (tail[from] !== "\r" || tail[from + 1] === "\n") return null;
  return head.slice(0, Math.max(head.lastIndexOf("\r"), head.lastIndexOf("\n")) + 1) + tail.slice(from);
}

/** Cuts raw output that has too many lines down to its first and last. With `tail`, it is in two parts already. */
function firstAndLastLines(head: string, maxChars: number, tail?: string): { texts: string[]; omitted: number } {
  const lines = Math.max(WINDOW_LINES, head.includes("\x1b") || tail?.includes("\x1b") ? 0 : maxChars / 4);
  if (tail === undefined && countLines(head) <= 2 * lines) return { texts: [head], omitted: 0 };
  const texts = [head.split("\n", lines).join("\n"), (tail ?? head).split("\n").slice(-lines).join("\n")];
  return { texts, omitted: bytesOf(head) + bytesOf(tail ?? "") - bytesOf(texts.join("")) };
}

/** Counts bytes as the command wrote them, without the carriage return that the terminal adds to each newline. */
function bytesOf(raw: string): number {
  return Buffer.byteLength(raw) - countLines(raw);
}
