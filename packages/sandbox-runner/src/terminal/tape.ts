import { sleep, tailOf } from "@roslin/base";
import type { FrameBatch, TerminalFrame } from "@roslin/protocol";
import { randomId } from "@roslin/system";

const KEPT = { chars: 64 * 1024, frames: 2000 };

/** The latest that one clone's terminals have shown, for people who attach. A slow viewer misses some, and slows nobody. */
export class Tape {
  private readonly id = randomId(4);
  private readonly frames: TerminalFrame[] = [];
  private dropped = 0;
  private chars = 0;
  private terminals = 0;
  private waiting: AbortController | null = null;

  /** Begins a command's part. It starts with an empty frame, so that one which prints nothing is seen too. */
  open(command: string): { terminal: number; write(text: string): void } {
    const terminal = ++this.terminals;
    this.add({ terminal, command, text: "" });
    return { terminal, write: (text) => text && this.add({ terminal, command, text: tailOf(text, KEPT.chars) }) };
  }

  /** What has come since `after`, of one terminal or all. If there is nothing, it waits up to `waitMs` for something. */
  async read(after: FrameBatch["position"] | null, terminal: number | null, waitMs: number): Promise<FrameBatch> {
    const from = after?.buffer === this.id ? after.frame : 0;
    if (from === this.dropped + this.frames.length) {
      this.waiting ??= new AbortController();
      await sleep(waitMs, this.waiting.signal);
    }
    const frames = this.frames.slice(Math.max(0, from - this.dropped));
    return {
      frames: frames.filter((frame) => frame.terminal === (terminal ?? frame.terminal)),
      position: { buffer: this.id, frame: this.dropped + this.frames.length },
    };
  }

  private add(frame: TerminalFrame): void {
    this.frames.push(frame);
    this.chars += frame.text.length;
    while (this.chars > KEPT.chars || this.frames.length > KEPT.frames) {
      this.chars -= this.frames.shift()?.text.length ?? 0;
      this.dropped += 1;
    }
    this.waiting?.abort();
    this.waiting = null;
  }
}
