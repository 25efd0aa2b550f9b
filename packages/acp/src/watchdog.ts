import { type AwakeTimeout, formatDuration, setAwakeTimeout } from "@roslin/base";

const START_MS = 120_000;
/** Real agents print the odd line of their own. It is nonsense if there are so many, or if no message follows so soon. */
const STRAY = { lines: 100, graceMs: 15_000 };

/** Tells an agent that hangs, or writes nonsense, from one that is at work. Text alone is no progress. */
export class Watchdog {
  private deadline: AwakeTimeout | undefined;
  private grace: AwakeTimeout | undefined;
  private strays = 0;
  private isClosed = false;

  /** An agent that `isWaiting` for Roslin cannot be expected to do anything. One that `mayBeQuiet` may be at work. */
  constructor(
    private readonly limitMs: number,
    private readonly state: { isWaiting(): boolean; mayBeQuiet(): boolean },
    private readonly fail: (why: string) => void,
  ) {
    const startMs = Math.min(START_MS, limitMs);
    this.expect(startMs, `did not start within ${formatDuration(startMs)}`);
  }

  onProgress(): void {
    this.onMessage();
    this.expect(this.limitMs, `made no progress for ${formatDuration(this.limitMs)}, which is the limit command_time`);
  }

  onMessage(): void {
    this.grace?.clear();
    this.grace = undefined;
  }

  onStray(text: string): void {
    const fail = () => this.fail(`wrote something that is not the Agent Client Protocol: ${text}`);
    if (++this.strays >= STRAY.lines) fail();
    const check = () => this.state.isWaiting() || this.state.mayBeQuiet() || fail();
    this.grace ??= setAwakeTimeout(check, Math.min(STRAY.graceMs, this.limitMs / 2));
  }

  close(): void {
    this.isClosed = true;
    this.deadline?.clear();
    this.grace?.clear();
  }

  private expect(ms: number, why: string): void {
    this.deadline?.clear();
    if (this.isClosed) return;
    this.deadline = setAwakeTimeout(() => (this.state.isWaiting() ? this.expect(ms, why) : this.fail(why)), ms);
  }
}
