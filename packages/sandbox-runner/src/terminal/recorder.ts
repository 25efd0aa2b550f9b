import { setImmediate } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { oneLine, type Redactor, settlesWithin, tailOf } from "@roslin/base";
import type { TerminalFrame } from "@roslin/protocol";

const BATCH_MS = 100;
/** What one command may have recorded at once, and then for each second. Its last words are recorded in any case. */
const ALLOWANCE = { chars: 128 * 1024, charsPerMs: 2, least: 4 * 1024, last: 16 * 1024 };
/** With this many frames not yet stored, the broker is slow or away, and only the ends of commands join them. */
const MOST_UNSTORED = 8;
/** Longer than any key. */
const OVERLAP_CHARS = 500;

/** Stores what one clone's terminals show, for people to look at later. It never makes a command wait. */
export class Recorder {
  private stored: Promise<unknown> = Promise.resolve();
  private unstored = 0;

  constructor(private readonly store: (frame: TerminalFrame) => Promise<void>) {}

  get isBehind(): boolean {
    return this.unstored >= MOST_UNSTORED;
  }

  open(terminal: number, command: string, redactor: Redactor): Recording {
    return new Recording(this, { terminal, command: oneLine(redactor.text(command), 200) }, redactor);
  }

  send(frame: TerminalFrame): void {
    this.unstored += 1;
    this.stored = this.stored
      // The answer to the clone goes first.
      .then(() => setImmediate())
      .then(() => this.store(frame))
      .catch(() => {})
      .then(() => this.unstored--);
  }

  async drained(): Promise<void> {
    await settlesWithin(this.stored, 2000);
  }
}

/** One command's output, in batches. What is left out is counted in a line of its own. */
export class Recording {
  private pending = "";
  private skipped = 0;
  private allowance = ALLOWANCE.chars;
  private sinceMs = performance.now();
  /** The end of what has been sent, without its colours. Null until anything has. */
  private before: string | null = null;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly recorder: Recorder,
    private readonly heading: Omit<TerminalFrame, "text">,
    private readonly redactor: Redactor,
  ) {
    this.write("");
  }

  write(text: string): void {
    this.pending += text;
    if (this.pending.length > 2 * ALLOWANCE.chars) this.cutTo(ALLOWANCE.chars);
    this.timer ??= setTimeout(() => this.tick(), BATCH_MS).unref();
  }

  close(): void {
    clearTimeout(this.timer);
    this.flush(Math.max(this.allowance, ALLOWANCE.last));
  }

  private tick(): void {
    const nowMs = performance.now();
    this.timer = undefined;
    this.allowance = Math.min(ALLOWANCE.chars, this.allowance + (nowMs - this.sinceMs) * ALLOWANCE.charsPerMs);
    this.sinceMs = nowMs;
    if (this.recorder.isBehind || this.allowance < Math.min(this.pending.length, ALLOWANCE.least)) this.write("");
    else this.flush(this.allowance);
  }

  private flush(chars: number): void {
    this.cutTo(Math.floor(chars));
    if (this.pending === "" && this.before !== null) return;
    const gap = this.skipped > 0 ? `\x1b[0m\r\n[${this.skipped} characters were not recorded]\r\n` : "";
    this.recorder.send({ ...this.heading, text: gap + this.masked(this.pending) });
    this.allowance -= this.pending.length;
    [this.pending, this.skipped] = ["", 0];
  }

  private cutTo(chars: number): void {
    const kept = tailOf(this.pending, chars);
    this.skipped += this.pending.length - kept.length;
    this.pending = kept;
  }

  /** Colour codes can lie within a secret, as `grep --color` puts them. Such text is recorded without its colours. */
  private masked(text: string): string {
    const before = this.before ?? "";
    const plain = before + stripVTControlCharacters(text);
    const clean = this.redactor.text(plain);
    this.before = tailOf(clean, OVERLAP_CHARS);
    if (clean === plain) return text;
    let same = 0;
    while (same < before.length && clean[same] === before[same]) same++;
    return clean.slice(same);
  }
}
