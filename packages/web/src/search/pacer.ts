import { join } from "node:path";
import { sleep } from "@roslin/base";
import type { SearchRefusal } from "@roslin/protocol";
import { type Home, keyFor, readJson, replaceFile, tryLock } from "@roslin/system";

const MAX_WAIT_MS = 180_000;
const LOCK_RETRY_MS = 10;

export interface Pace {
  /** The least time between two searches. */
  intervalMs: number;
  /** How long the service is left alone once it has blocked this machine. Asking on would prolong the block. */
  cooldownMs: number;
}

/** Times are those of the wall clock, which is the only one that processes share. */
interface Schedule {
  /** When this was written. */
  atMs: number;
  nextTurnAtMs: number;
  blockedUntilMs: number;
}

/** Spaces out the searches at one service. All the workers of a home share its schedule, through a file. */
export class Pacer {
  private readonly folder: string;

  constructor(
    home: Home,
    url: string,
    private readonly pace: Pace,
  ) {
    this.folder = home.folder("searches", keyFor(url));
  }

  /** Waits for a turn to search, in the order of asking. Returns why not if there is to be none. */
  async takeTurn(signal: AbortSignal): Promise<SearchRefusal | null> {
    const turn = await this.update((schedule) => {
      const waitMs = Math.max(0, schedule.nextTurnAtMs - schedule.atMs);
      const refusal = blockIn(schedule) ?? (waitMs > MAX_WAIT_MS ? ({ type: "busy", waitMs } as const) : null);
      if (!refusal) schedule.nextTurnAtMs = schedule.atMs + waitMs + this.pace.intervalMs;
      return refusal ?? waitMs;
    });
    if (typeof turn !== "number") return turn;
    if (turn > 0) await sleep(turn, signal);
    // A search ahead of this one may have been blocked meanwhile.
    return blockIn(this.read());
  }

  /** Records that the service has blocked this machine. */
  async noteBlock(): Promise<SearchRefusal> {
    await this.update((schedule) => {
      schedule.blockedUntilMs = schedule.atMs + this.pace.cooldownMs;
    });
    return { type: "blocked", waitMs: this.pace.cooldownMs };
  }

  private async update<T>(change: (schedule: Schedule) => T): Promise<T> {
    let release = tryLock(this.folder);
    for (; !release; release = tryLock(this.folder)) await sleep(LOCK_RETRY_MS);
    try {
      const schedule = this.read();
      const result = change(schedule);
      replaceFile(this.file, JSON.stringify(schedule));
      return result;
    } finally {
      release();
    }
  }

  /** If the clock has been set back, the schedule moves back with it. */
  private read(): Schedule {
    const stored = readJson<Schedule>(this.file) ?? { atMs: 0, nextTurnAtMs: 0, blockedUntilMs: 0 };
    const atMs = Date.now();
    const shiftMs = Math.min(0, atMs - stored.atMs);
    return { atMs, nextTurnAtMs: stored.nextTurnAtMs + shiftMs, blockedUntilMs: stored.blockedUntilMs + shiftMs };
  }

  private get file(): string {
    return join(this.folder, "schedule.json");
  }
}

function blockIn({ atMs, blockedUntilMs }: Schedule): SearchRefusal | null {
  return blockedUntilMs > atMs ? { type: "blocked", waitMs: blockedUntilMs - atMs } : null;
}
