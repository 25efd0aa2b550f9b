/** The longest delay that a timer takes. A longer one would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

const BEAT_MS = 250;
/** A process that has not run for this long was frozen, or its machine was asleep. */
const GAP_MS = 1500;

/**
 * Tells how much of a clock's time this process has slept through. From its first reading on, a timer reads it
 * steadily, so a gap between two readings is sleep. Any reading finds the gap, whichever timer fires first on waking.
 */
export class SleepDetector {
  private lastMs: number | null = null;
  private sleptMs = 0;

  constructor(private readonly clock: () => number) {}

  read(): { nowMs: number; sleptMs: number } {
    const nowMs = this.clock();
    if (this.lastMs === null) setInterval(() => this.read(), BEAT_MS).unref();
    else if (nowMs - this.lastMs > GAP_MS) this.sleptMs += nowMs - this.lastMs - BEAT_MS;
    this.lastMs = nowMs;
    return { nowMs, sleptMs: this.sleptMs };
  }
}

/** Timers run on this clock. It goes on while a process is frozen, and on some systems while the machine sleeps. */
const monotonic = /* @__PURE__ */ new SleepDetector(() => performance.now());

/** Like `performance.now`, but it stands still during sleep. */
export function awakeMs(): number {
  const { nowMs, sleptMs } = monotonic.read();
  return nowMs - sleptMs;
}

export interface AwakeTimeout {
  /** Starts the whole delay again. */
  refresh(): void;
  clear(): void;
}

/** Like `setTimeout`, but sleep does not count. Use it for any deadline that gives up on work. */
export function setAwakeTimeout(onTimeout: () => void, ms: number): AwakeTimeout {
  let untilMs = awakeMs() + ms;
  const arm = (delayMs: number) => setTimeout(fire, Math.min(delayMs, MAX_TIMER_MS));
  const fire = () => {
    const leftMs = untilMs - awakeMs();
    if (leftMs > 0) timer = arm(leftMs);
    else onTimeout();
  };
  let timer = arm(ms);
  return {
    refresh() {
      untilMs = awakeMs() + ms;
    },
    clear: () => clearTimeout(timer),
  };
}
