import type { LedgerRecord } from "@roslin/protocol";
import {
  beatenBy,
  type CloneState,
  cloneOf,
  failedPredecessor,
  failureIn,
  followersOf,
  isBlocked,
  isUnderWay,
  listersFedBy,
  type SwarmState,
  stagesUpTo,
} from "@roslin/state";

/**
 * Records that need no rebuild of the index. They affect only the clones that they name, the rivals of one that lands,
 * and the dependants of one that ends. Mail that they post to any other clone can wait until it next starts.
 */
const ROUTINE = new Set<LedgerRecord["type"]>([
  "placed",
  "started",
  "released",
  "sandboxed",
  "ended",
  "reserved",
  "drawn",
  "settled",
  "heard",
  "slept",
  "retried",
  "reached",
  "posted",
  "asked",
  "answered",
  "spawned",
  "queued",
  "entered",
  "judged",
  "lined_up",
  "offered",
  "stepped_aside",
  "saved",
  "landed",
]);

/**
 * The clones of a swarm that a decision has to look at. In a swarm of thousands, nearly all have either ended or not
 * begun, and leaving those out keeps the cost of a decision the same at any size. It is only an index over the ledger.
 */
export class CloneIndex {
  /** The clones that have begun their round, and any other that has a process, a sandbox or unread mail. */
  private readonly active = new Set<CloneState>();
  /** The clones that only wait to be placed, by how many stages come before theirs. */
  private ready: Set<CloneState>[] = [];
  /** The clones that wait for predecessors, none of which has failed. */
  private readonly blocked = new Set<CloneState>();
  /** Those that were blocked, by each clone and by each group that they start after. */
  private readonly afterClone = new Map<string, Set<CloneState>>();
  private readonly afterGroup = new Map<string, Set<CloneState>>();
  private isStale = true;

  constructor(readonly swarm: SwarmState) {}

  /** Must be called with every record, after it has been applied to `swarm`. */
  note(record: LedgerRecord): void {
    if (!ROUTINE.has(record.type)) this.isStale = true;
    if (this.isStale) return;
    for (const name of this.concernedBy(record)) this.activate(cloneOf(this.swarm, name));
    if (record.type === "ended") this.noteEnd(cloneOf(this.swarm, record.clone));
  }

  current(): CloneState[] {
    this.refresh();
    return [...this.active];
  }

  /** The clones that are due to begin a round. Later stages come first, so that items finish as the list goes on. */
  *backlog(): Generator<CloneState> {
    this.refresh();
    for (const clones of this.ready.toReversed()) yield* clones ?? [];
  }

  private concernedBy(record: LedgerRecord): string[] {
    if (record.type === "spawned") return [record.spec.name];
    if (record.type === "posted") return record.to;
    if (!("clone" in record) || typeof record.clone !== "string") return [];
    const { race } = cloneOf(this.swarm, record.clone).spec;
    return (record.type === "landed" && this.swarm.races.get(race ?? "")?.racers) || [record.clone];
  }

  private noteEnd(clone: CloneState): void {
    const { swarm } = this;
    // A whole list waits again if its lister does.
    if (listersFedBy(swarm, clone).length > 0) this.isStale = true;
    for (const follower of laterStagesOf(swarm, clone)) this.activate(follower);
    const hasFailed = clone.outcome?.status !== "succeeded";
    for (const waiter of this.afterClone.get(clone.spec.name) ?? [])
      if (this.blocked.has(waiter) && (hasFailed || !isBlocked(swarm, waiter))) this.activate(waiter);
    this.afterClone.delete(clone.spec.name);
    for (const [group, waiters] of this.afterGroup) {
      if (isUnderWay(swarm, group) && failureIn(swarm, group) === undefined) continue;
      this.afterGroup.delete(group);
      for (const waiter of waiters) this.activate(waiter);
    }
  }

  /** The next `refresh` moves the clone on, if it belongs elsewhere. */
  private activate(clone: CloneState): void {
    for (const clones of [...this.ready, this.blocked]) clones?.delete(clone);
    this.active.add(clone);
  }

  private refresh(): void {
    if (this.isStale) {
      for (const each of [this.active, this.blocked, this.afterClone, this.afterGroup]) each.clear();
      this.ready = [];
      for (const { name } of this.swarm.spec.clones) this.active.add(cloneOf(this.swarm, name));
      for (const clone of this.swarm.clones.values()) this.active.add(clone);
      this.isStale = false;
    }
    for (const clone of this.active) {
      if (!isDone(clone) && !this.onlyWaits(clone)) continue;
      this.active.delete(clone);
      if (!clone.outcome) this.enqueue(clone);
    }
  }

  /** Whether no rule but placement applies to it. */
  private onlyWaits(clone: CloneState): boolean {
    const { parent, outcome, held, release, spec, begun, round } = clone;
    if (begun === round || parent !== null || outcome || held || release || spec.last || spec.removed) return false;
    return isIdle(clone) && beatenBy(this.swarm, clone) === null && !failedPredecessor(this.swarm, clone);
  }

  private enqueue(clone: CloneState): void {
    const { after, afterGroups = [], member } = clone.spec;
    if (!isBlocked(this.swarm, clone)) {
      const stage = Math.max(0, stagesUpTo(this.swarm, member?.group).length - 1);
      this.ready[stage] = (this.ready[stage] ?? new Set()).add(clone);
      return;
    }
    this.blocked.add(clone);
    for (const name of after) this.afterClone.set(name, (this.afterClone.get(name) ?? new Set()).add(clone));
    for (const name of afterGroups) this.afterGroup.set(name, (this.afterGroup.get(name) ?? new Set()).add(clone));
  }
}

function laterStagesOf(swarm: SwarmState, clone: CloneState): CloneState[] {
  return followersOf(swarm, clone).flatMap(({ clones }) => [
    ...clones,
    ...clones.slice(0, 1).flatMap((next) => laterStagesOf(swarm, next)),
  ]);
}

function isDone(clone: CloneState): boolean {
  return clone.outcome !== null && isIdle(clone);
}

function isIdle({ placement, sandbox, mail, cursor }: CloneState): boolean {
  return !placement && sandbox.state === "none" && mail.length <= cursor;
}
