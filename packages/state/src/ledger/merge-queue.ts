import {
  type Candidate,
  isBranchPerClone,
  type LedgerEvent,
  type MergeTurn,
  memberName,
  type Snapshot,
} from "@roslin/protocol";
import { hasEntered, notePause, withdraw } from "./judging.ts";
import { beatenBy } from "./races.ts";
import { type CloneState, cloneOf, type MergeQueue, type RecordOf, type SwarmState } from "./state.ts";

// The ledger's fold for merge queues. Each clone in a queue merges onto the candidate ahead of it, and tests that tree
// while the others test theirs. A candidate stays valid for as long as what it was merged onto does.
//
// A clone keeps its place at the head while it resolves a conflict. Otherwise others would land meanwhile, and forty
// clones with one lock file would resolve it 780 times.

/** How many candidates are tested at once. It grows by one with each landing, and halves with each failure. */
const WIDTH = { first: 20, least: 2 };

export function newMergeQueue(head: Snapshot | null): MergeQueue {
  return { head, waiting: [], candidates: new Map(), turns: new Map(), width: WIDTH.first, landings: [] };
}

/** The queue of the clones that merge into the same files as this one. */
export function mergeQueueOf(swarm: SwarmState, { parent, spec }: CloneState): MergeQueue {
  if (parent !== null) return cloneOf(swarm, parent).mergeQueue;
  if (!isBranchPerClone(swarm.spec.workspace)) return swarm.mergeQueue;
  // The stages of an item go on with its branch.
  const name = spec.member?.stage?.first ?? memberName(spec);
  const queue = swarm.branchQueues.get(name) ?? newMergeQueue(null);
  // Until something has landed on it, it follows the base.
  if (queue.landings.every(({ clone }) => clone === null))
    Object.assign(queue, { head: swarm.mergeQueue.head, landings: [...swarm.mergeQueue.landings] });
  swarm.branchQueues.set(name, queue);
  return queue;
}

export function isInMergeQueue(swarm: SwarmState, clone: CloneState): boolean {
  return mergeQueueOf(swarm, clone).waiting.includes(clone.spec.name);
}

/** Whether it is in its queue, or waits to be let in by its race's judge. */
export function isWaitingToMerge(swarm: SwarmState, clone: CloneState): boolean {
  return isInMergeQueue(swarm, clone) || hasEntered(swarm, clone);
}

/** What a clone whose files are `own` is to do next. Null if it has yet to join the queue. */
export function turnOf(swarm: SwarmState, clone: CloneState, own: Snapshot): MergeTurn | null {
  if (clone.landed?.own === own) return { type: "landed", ...clone.landed };
  if (!isInMergeQueue(swarm, clone)) return null;
  return mergeQueueOf(swarm, clone).turns.get(clone.spec.name) ?? { type: "wait" };
}

/** The record that lands this clone's candidate, if it is at the head and has passed. */
export function landing(swarm: SwarmState, clone: CloneState): LedgerEvent[] {
  const { name } = clone.spec;
  const { waiting, candidates, head } = mergeQueueOf(swarm, clone);
  const candidate = waiting[0] === name ? candidates.get(name) : undefined;
  const isReady = candidate?.state === "passed" && candidate.onto === head && beatenBy(swarm, clone) === null;
  return isReady ? [{ type: "landed", clone: name, snapshot: candidate.merged }] : [];
}

export function lineUp(swarm: SwarmState, clone: CloneState): void {
  const queue = mergeQueueOf(swarm, clone);
  queue.waiting.push(clone.spec.name);
  updateTurns(swarm, queue, clone);
}

export function offer(swarm: SwarmState, clone: CloneState, candidate: Candidate): void {
  const queue = mergeQueueOf(swarm, clone);
  queue.candidates.set(clone.spec.name, candidate);
  if (candidate.state === "failed") queue.width = Math.max(WIDTH.least, Math.floor(queue.width / 2));
  updateTurns(swarm, queue, clone);
}

export function land(swarm: SwarmState, clone: CloneState, snapshot: Snapshot, atMs: number): void {
  const { name, race } = clone.spec;
  const queue = mergeQueueOf(swarm, clone);
  const candidate = queue.candidates.get(name);
  const work = candidate?.state === "passed" ? candidate.work : { message: name, parts: [], outputs: null };
  Object.assign(swarm.races.get(race ?? "") ?? {}, { winner: name });
  if (queue.head !== null) queue.landings.push({ clone: name, before: queue.head, after: snapshot, atMs, ...work });
  queue.head = snapshot;
  queue.width += 1;
  if (candidate) {
    clone.landed = { own: candidate.own, snapshot, work };
    clone.mail.push({ type: "turn" });
  }
  leaveMergeQueue(swarm, clone);
}

/** The user's newer files become the head, as a landing that belongs to no clone. */
export function applyRebase(
  swarm: SwarmState,
  { base, merged, commit, dependencies, atMs }: RecordOf<"rebased">,
): void {
  const queue = swarm.mergeQueue;
  queue.landings.push({ clone: null, before: queue.head ?? merged, after: merged, commit, atMs });
  queue.head = merged;
  swarm.base = base;
  swarm.baseCheck = null;
  swarm.spec = { ...swarm.spec, workspace: { ...swarm.spec.workspace, dependencies } };
}

/** A paused clone must not block the queue. The mail makes it join again when it is resumed. */
export function leaveQueueUntilResumed(swarm: SwarmState, clone: CloneState): void {
  notePause(swarm, clone);
  if (!isInMergeQueue(swarm, clone)) return;
  clone.mail.push({ type: "turn" });
  leaveMergeQueue(swarm, clone);
}

/**
 * Removes a clone that has parked at the head of its queue, since it may be waiting for one behind it. One that waits
 * for consent to resolve its conflict stays.
 */
export function leaveQueueIfAway(swarm: SwarmState, clone: CloneState): void {
  const isAway = clone.mail.length <= clone.cursor && clone.question?.question.kind !== "approval";
  if (isAway && mergeQueueOf(swarm, clone).waiting[0] === clone.spec.name) leaveMergeQueue(swarm, clone);
}

export function leaveMergeQueue(swarm: SwarmState, clone: CloneState): void {
  withdraw(swarm, clone);
  const queue = mergeQueueOf(swarm, clone);
  const at = queue.waiting.indexOf(clone.spec.name);
  if (at < 0) return;
  queue.waiting.splice(at, 1);
  queue.candidates.delete(clone.spec.name);
  updateTurns(swarm, queue, clone);
}

/** Mails each clone that has something new to do, except `caller`, which gets its turn as the answer to its call. */
function updateTurns(swarm: SwarmState, queue: MergeQueue, caller: CloneState): void {
  const before = queue.turns;
  queue.turns = new Map(turnsIn(swarm, queue));
  for (const [name, turn] of queue.turns) {
    if (name !== caller.spec.name && keyOf(turn) !== keyOf(before.get(name)))
      cloneOf(swarm, name).mail.push({ type: "turn" });
  }
}

/** The clones that have something to do. The search ends at the first that has no tree for others to merge onto. */
function* turnsIn(swarm: SwarmState, { head, waiting, candidates, width }: MergeQueue): Generator<[string, MergeTurn]> {
  const races = new Set<string | null>();
  let [onto, depth] = [head, 0];
  for (const name of waiting) {
    const { race } = cloneOf(swarm, name).spec;
    if (race !== null && races.has(race)) continue;
    races.add(race);
    const isHead = name === waiting[0];
    const candidate = candidates.get(name);
    if (!candidate || candidate.onto !== onto || candidate.state === "conflict") {
      const isWorthTrying = isHead || (depth < width && candidate?.onto !== onto);
      if (isWorthTrying) yield [name, { type: "merge", onto, isHead }];
      return;
    }
    if (candidate.state === "testing") yield [name, { type: "test", candidate }];
    if (candidate.state === "failed" && isHead) yield [name, { type: "fix", candidate }];
    // A failure is left out at once. If one ahead of it fails too, it has a new `onto`, and is tried again.
    if (candidate.state !== "failed") [onto, depth] = [candidate.merged, depth + 1];
  }
}

function keyOf(turn: MergeTurn | undefined): string {
  if (turn?.type === "merge") return turn.isHead ? "head" : `merge ${turn.onto}`;
  return turn && "candidate" in turn ? `${turn.type} ${turn.candidate.merged}` : "";
}
