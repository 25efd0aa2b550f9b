import type { SwarmState } from "@roslin/state";
import { cursorOf, type Told } from "./compose.ts";

/** News is held until there has been no more of its kind for `quietMs`, so that clones which stop together are one message. */
const HOLD = {
  questions: { quietMs: 2000, longestMs: 60_000 },
  pauses: { quietMs: 10_000, longestMs: 300_000 },
};

/** A schedule resumes a run that has lost its worker or runner. Its user is told only if that has not happened by now. */
const RECOVERY = { quietMs: 120_000, longestMs: 300_000 };

/** Decides when one swarm's news is told. A swarm that has come to rest will have no more, so none is waited for. */
export class Batch {
  private readonly held = new Map<keyof typeof HOLD, { count: number; firstAtMs: number; lastAtMs: number }>();

  /** The cursor up to which news is to be sent now. */
  due(swarm: SwarmState, told: Told, nowMs: number, isScheduled = false): Told {
    const cursor = cursorOf(swarm, told);
    for (const kind of ["questions", "pauses"] as const) {
      const count = cursor[kind];
      const before = this.held.get(kind);
      const held = before?.count === count ? before : { count, firstAtMs: before?.firstAtMs ?? nowMs, lastAtMs: nowMs };
      const mayRecover = kind === "pauses" && isScheduled && swarm.pause?.cause === "lost";
      const mayResume = mayRecover || (kind === "pauses" && swarm.pause?.hasNewWork);
      const { quietMs, longestMs } = mayRecover ? RECOVERY : HOLD[kind];
      const isDue = nowMs - held.lastAtMs >= quietMs || nowMs - held.firstAtMs >= longestMs;
      if (count === told[kind] || (swarm.rested && !mayResume) || isDue) this.held.delete(kind);
      else {
        this.held.set(kind, held);
        cursor[kind] = told[kind];
      }
    }
    return cursor;
  }
}
