import { setImmediate } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { type Redactor, settlesWithin, tailOf } from "@roslin/base";
import type { TerminalFrame } from "@roslin/protocol";

const BATCH_MS = 100;
/**
 * A token bucket for each command: it holds `chars` and refills at `charsPerMs`. A batch waits until `least` of it
 * fits, and the final `last` characters are always recorded.
 */
const ALLOWANCE = { chars: 128 * 1024, charsPerMs: 2, least: 4 * 1024, last: 16 * 1024 };
/** With this many frames not yet stored, the broker is slow or down, and a command sends only its last frame. */
const MAX_UNSTORED_FRAMES = 8;
/** Longer than any API key, so that one which spans two batches is still found. */
const OVERLAP_CHARS = 500;

/** Stores what one clone's terminals show, for users to replay. It never makes a command wait. */
export class Recorder {
  private stored: Promise<unknown> = Promise.resolve();
  private unstored = 0;

  constructor(private readonly store: (frame: TerminalFrame) => Promise<void>) {}

  get isBehind(): boolean {
    return this.unstored >= MAX_UNSTORED_FRAMES;
  }

  send(frame: TerminalFrame): void {
    this.unstored += 1;
    this.stored = this.stored
      // Yield, so that the answer to the clone is sent first.
      .then(() => setImmediate())
      .then(() => this.store(frame))
      .catch(() => {})
      .then(() => this.unstored--);
  }

  async drained(): Promise<void> {
    await settlesWithin(this.stored, 2000);
  }
}

/** Sends one command's output in batches. Where output is dropped, a line says how much. */
export class Recording {
  private pending = "";
  private skipped = 0;
  private allowance = ALLOWANCE.chars;
  private sinceMs = performance.now();
  /** The end of what has been sent, without its colours. Null before the first batch. */
  private sentTail: string | null = null;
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
    if (this.pending === "" && this.sentTail !== null) return;
    const gap = this.skipped > 0 ? `\x1b[0m\r\n[${this.skipped} characters were not recorded]\r\n` : "";
    this.recorder.send({ ...this.heading, text: gap + this.redacted(this.pending) });
    this.allowance -= this.pending.length;
    [this.pending, this.skipped] = ["", 0];
  }

  private cutTo(chars: number): void {
    const kept = tailOf(this.pending, chars);
    this.skipped += this.pending.length - kept.length;
    this.pending = kept;
  }

  /** `grep --color` can put colour codes inside a secret. Text that has such a secret is recorded without colours. */
  private redacted(text: string): string {
    const before = this.sentTail ?? "";
    const plain = before + stripVTControlCharacters(text);
    const clean = this.redactor.text(plain);
    this.sentTail = tailOf(clean, OVERLAP_CHARS);
    if (clean === plain) return text;
    let same = 0;
    while (same < before.length && clean[same] === before[same]) same++;
    return clean.slice(same);
  }
}
