import { setImmediate } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { type Redactor, settlesWithin, tailOf } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import type { TerminalFrame } from "@roslin/protocol";
import type { SandboxId } from "../kinds/kind.ts";

const BATCH_MS = 100;
/**
 * A token bucket for each command: it holds `chars` and refills at `charsPerMs`. A batch waits until `least` of it
 * fits, and the final `last` characters are always recorded.
 */
const BUCKET = { chars: 128 * 1024, charsPerMs: 2, least: 4 * 1024, last: 16 * 1024 };
/** Longer than any API key, so that one which spans two batches is still found. */
const OVERLAP_CHARS = 500;

/** Stores what one clone's terminals show, for users to replay. It never makes a command wait. */
export class Recorder {
  constructor(
    private readonly bus: Pick<Bus, "record" | "recordings">,
    private readonly id: SandboxId,
  ) {}

  /** The broker is slow or down, and a command is to send only its last frame. */
  get isBehind(): boolean {
    return this.bus.recordings.isBehind;
  }

  send(frame: TerminalFrame): void {
    const { key, clone } = this.id;
    // Yield, so that the answer to the clone is sent first.
    void setImmediate().then(() => this.bus.record(key, { ...frame, clone, atMs: Date.now() }));
  }

  async drained(): Promise<void> {
    await setImmediate();
    await settlesWithin(this.bus.recordings.flush(), 2000);
  }
}

/** Sends one command's output in batches. Where output is dropped, a line says how much. */
export class Recording {
  private pending = "";
  private skipped = 0;
  private room = BUCKET.chars;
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
    if (this.pending.length > 2 * BUCKET.chars) this.cutTo(BUCKET.chars);
    this.timer ??= setTimeout(() => this.tick(), BATCH_MS).unref();
  }

  close(): void {
    clearTimeout(this.timer);
    this.flush(Math.max(this.room, BUCKET.last));
  }

  private tick(): void {
    const nowMs = performance.now();
    this.timer = undefined;
    this.room = Math.min(BUCKET.chars, this.room + (nowMs - this.sinceMs) * BUCKET.charsPerMs);
    this.sinceMs = nowMs;
    if (this.recorder.isBehind || this.room < Math.min(this.pending.length, BUCKET.least)) this.write("");
    else this.flush(this.room);
  }

  private flush(chars: number): void {
    this.cutTo(Math.floor(chars));
    if (this.pending === "" && this.sentTail !== null) return;
    const gap = this.skipped > 0 ? `\x1b[0m\r\n[${this.skipped} characters were not recorded]\r\n` : "";
    this.recorder.send({ ...this.heading, text: gap + this.redacted(this.pending) });
    this.room -= this.pending.length;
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
