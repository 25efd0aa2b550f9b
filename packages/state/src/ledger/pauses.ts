import { leaveQueueUntilResumed } from "./merge-queue.ts";
import { leaveOutage } from "./outages.ts";
import {
  type CloneState,
  cloneOf,
  isLocal,
  NO_HOST,
  type RecordOf,
  type SwarmState,
  stopClock,
  subtree,
} from "./state.ts";

// The ledger's fold for pausing single clones, and for resuming.

export function hold(swarm: SwarmState, clone: CloneState, atMs: number): void {
  clone.held = true;
  leaveOutage(swarm, clone);
  leaveQueueUntilResumed(swarm, clone);
  stopClock(swarm, clone, atMs);
}

/** A clone that is parked until a set time runs again at once: it may be waiting for a job that was lost in the pause. */
export function resume(swarm: SwarmState, record: RecordOf<"resumed">): void {
  swarm.pause = null;
  if (isLocal(swarm)) swarm.swarmHost = record.swarmHost ?? NO_HOST;
  if (record.caller) {
    swarm.caller = record.caller;
    // Their assignments name the previous caller, so their processes count as those of a past round, and are replaced.
    for (const { placement } of swarm.clones.values()) if (placement) placement.round = 0;
  }
  if (record.notifyNeeds && swarm.notifyNeeds.length > 0) swarm.notifyNeeds = record.notifyNeeds;
  if (record.debug) swarm.spec = { ...swarm.spec, debug: true };
  if (record.effort) swarm.spec = { ...swarm.spec, effort: record.effort };
  if (record.sample !== undefined) swarm.sample = record.sample;
  for (const name of swarm.outages.keys()) leaveOutage(swarm, cloneOf(swarm, name));
  swarm.outSinceMs.clear();
  if (record.id === undefined) return;
  const freed = new Set(
    record.clone === undefined ? swarm.clones.values() : subtree(swarm, cloneOf(swarm, record.clone)),
  );
  for (const clone of swarm.clones.values()) {
    if (clone.release?.type === "parked" && clone.release.wakeAtMs !== null) clone.release = null;
    if (!freed.has(clone)) continue;
    if (clone.release?.type !== "parked") clone.release = null;
    clone.resumes += 1;
    clone.held = false;
    clone.crashesAtMs = [];
  }
}
