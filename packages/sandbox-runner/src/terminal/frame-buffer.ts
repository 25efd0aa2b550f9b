import { sleep, tailOf } from "@roslin/base";
import type { FrameBatch, TerminalFrame } from "@roslin/protocol";
import { randomId } from "@roslin/system";

const CAPACITY = { chars: 64 * 1024, frames: 2000 };

/** The latest output of one clone's terminals, for attached users. A slow viewer misses frames and blocks nothing. */
export class FrameBuffer {
  private readonly id = randomId(4);
  private readonly frames: TerminalFrame[] = [];
  private dropped = 0;
  private chars = 0;
  private terminals = 0;
  private waiting: AbortController | null = null;

  /** Returns a writer for one command. It adds an empty frame, so that a command that prints nothing is shown too. */
  open(command: string): { terminal: number; write(text: string): void } {
    const terminal = ++this.terminals;
    this.add({ terminal, command, text: "" });
    return { terminal, write: (text) => text && this.add({ terminal, command, text: tailOf(text, CAPACITY.chars) }) };
  }

  /** The frames since `after`, of one terminal or of all. If there are none yet, it waits up to `waitMs`. */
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
    while (this.chars > CAPACITY.chars || this.frames.length > CAPACITY.frames) {
      this.chars -= this.frames.shift()?.text.length ?? 0;
      this.dropped += 1;
    }
    this.waiting?.abort();
    this.waiting = null;
  }
}
