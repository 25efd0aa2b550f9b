import type { Snapshot } from "@roslin/protocol";
import { type CloneState, cloneOf, type MergeQueue, type SwarmState } from "./state.ts";

// The ledger's fold for merge queues. A clone keeps its place at the front while it resolves a conflict. Otherwise
// others would land meanwhile, and forty clones with one lock file would resolve it 780 times.

/** The queue of the clones that merge into the same files as this one. */
export function mergeQueueOf(swarm: SwarmState, { parent }: CloneState): MergeQueue {
  return (parent === null ? swarm : cloneOf(swarm, parent)).mergeQueue;
}

export function isInMergeQueue(swarm: SwarmState, clone: CloneState): boolean {
  return mergeQueueOf(swarm, clone).waiting.includes(clone.spec.name);
}

export function land(swarm: SwarmState, clone: CloneState, snapshot: Snapshot): void {
  const race = swarm.races.get(clone.spec.race ?? "");
  if (race) race.winner = clone.spec.name;
  mergeQueueOf(swarm, clone).head = snapshot;
  leaveMergeQueue(swarm, clone);
}

/** A paused clone must not block the queue. The mail makes it join again when it is resumed. */
export function leaveQueueUntilResumed(swarm: SwarmState, clone: CloneState): void {
  if (isInMergeQueue(swarm, clone)) clone.mail.push({ type: "turn" });
  leaveMergeQueue(swarm, clone);
}

/**
 * Removes a clone that has parked at the front of its queue, since it may be waiting for one behind it. One that waits
 * for consent to resolve its conflict stays.
 */
export function leaveQueueIfAway(swarm: SwarmState, clone: CloneState): void {
  const isAway = clone.mail.length <= clone.cursor && clone.question?.question.kind !== "approval";
  if (isAway && mergeQueueOf(swarm, clone).waiting[0] === clone.spec.name) leaveMergeQueue(swarm, clone);
}

export function leaveMergeQueue(swarm: SwarmState, clone: CloneState): void {
  const { waiting } = mergeQueueOf(swarm, clone);
  const at = waiting.indexOf(clone.spec.name);
  if (at >= 0) waiting.splice(at, 1);
  if (at === 0 && waiting[0] !== undefined) cloneOf(swarm, waiting[0]).mail.push({ type: "turn" });
}
