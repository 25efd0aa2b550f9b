import type { LedgerRecord } from "@roslin/protocol";
import { beatenBy, type CloneState, cloneOf, isBlocked, predecessors, type SwarmState } from "@roslin/state";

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
  "settled",
  "heard",
  "reached",
  "posted",
  "asked",
  "answered",
  "spawned",
  "queued",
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
  /** The clones that have begun, and any that has ended but still has a process, a sandbox or unread mail. */
  private readonly active = new Set<CloneState>();
  /** The clones that only wait to be placed for the first time, in the order of the goal file. */
  private readonly ready = new Set<CloneState>();
  /** The clones that wait for predecessors, none of which has failed. */
  private readonly blocked = new Set<CloneState>();
  private isStale = true;

  constructor(readonly swarm: SwarmState) {}

  /** Must be called with every record, after it has been applied to `swarm`. */
  note(record: LedgerRecord): void {
    if (!ROUTINE.has(record.type) || this.unblocksAny(record)) this.isStale = true;
    if (this.isStale) return;
    for (const name of this.concernedBy(record)) {
      const clone = cloneOf(this.swarm, name);
      this.ready.delete(clone);
      this.blocked.delete(clone);
      this.active.add(clone);
    }
  }

  current(): CloneState[] {
    for (const clone of this.active) {
      if (isDone(clone)) this.active.delete(clone);
      else if (this.setFor(clone) !== this.active) this.isStale = true;
    }
    if (this.isStale) this.rebuild();
    return [...this.active];
  }

  /** The clones that have never run, and are due. */
  backlog(): ReadonlySet<CloneState> {
    if (this.isStale) this.rebuild();
    return this.ready;
  }

  private concernedBy(record: LedgerRecord): string[] {
    if (record.type === "spawned") return [record.spec.name];
    if (record.type === "posted") return record.to;
    if (!("clone" in record) || typeof record.clone !== "string") return [];
    const { race } = cloneOf(this.swarm, record.clone).spec;
    return (record.type === "landed" && this.swarm.races.get(race ?? "")?.racers) || [record.clone];
  }

  private unblocksAny(record: LedgerRecord): boolean {
    if (record.type !== "ended" || this.blocked.size === 0) return false;
    return record.outcome.status !== "succeeded" || [...this.blocked].some((clone) => !isBlocked(this.swarm, clone));
  }

  private rebuild(): void {
    for (const place of [this.active, this.ready, this.blocked]) place.clear();
    for (const clone of this.swarm.clones.values()) if (!isDone(clone)) this.setFor(clone).add(clone);
    this.isStale = false;
  }

  private setFor(clone: CloneState): Set<CloneState> {
    const { epoch, parent, outcome, held, release, mail, spec } = clone;
    if (epoch > 0 || parent !== null || outcome || held || release || mail.length > 0 || spec.last) return this.active;
    const hasFailed = (other: CloneState) => other.outcome && other.outcome.status !== "succeeded";
    if (beatenBy(this.swarm, clone) !== null || predecessors(this.swarm, clone).some(hasFailed)) return this.active;
    return isBlocked(this.swarm, clone) ? this.blocked : this.ready;
  }
}

function isDone({ outcome, placement, sandbox, mail, cursor }: CloneState): boolean {
  return outcome !== null && !placement && sandbox.state === "none" && mail.length <= cursor;
}
