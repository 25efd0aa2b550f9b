import type { LedgerRecord } from "@roslin/protocol";
import { beatenBy, type CloneState, cloneOf, isBlocked, predecessors, type SwarmState } from "@roslin/state";

/**
 * These concern no clone that is off the agenda, except one that they name, the rivals of one that lands and the
 * dependants of one that ends. Mail that they post to any other can wait until it next starts.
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
  "posted",
  "asked",
  "answered",
  "spawned",
  "queued",
  "lined_up",
  "stepped_aside",
  "saved",
  "landed",
]);

/**
 * The clones of a swarm that a decision has to look at. In a swarm of thousands, nearly all have either ended or not
 * begun, and leaving those out keeps the cost of a decision the same at any size. It is only an index over the ledger.
 */
export class Agenda {
  /** Those that have begun, and any that has ended but still has a process, a sandbox or unread mail. */
  private readonly open = new Set<CloneState>();
  /** Those that only wait for their first turn, in the order of the goal file. */
  private readonly inLine = new Set<CloneState>();
  /** Those that wait for others, none of which has failed. */
  private readonly heldUp = new Set<CloneState>();
  private isStale = true;

  constructor(readonly swarm: SwarmState) {}

  /** To be told of every record, once `swarm` has had it applied. */
  note(record: LedgerRecord): void {
    if (!ROUTINE.has(record.type) || this.releases(record)) this.isStale = true;
    if (this.isStale) return;
    for (const name of this.concernedBy(record)) {
      const clone = cloneOf(this.swarm, name);
      this.inLine.delete(clone);
      this.heldUp.delete(clone);
      this.open.add(clone);
    }
  }

  current(): CloneState[] {
    for (const clone of this.open) {
      if (isTidy(clone)) this.open.delete(clone);
      else if (this.placeOf(clone) !== this.open) this.isStale = true;
    }
    if (this.isStale) this.rebuild();
    return [...this.open];
  }

  /** Every one of these is due. */
  backlog(): ReadonlySet<CloneState> {
    if (this.isStale) this.rebuild();
    return this.inLine;
  }

  private concernedBy(record: LedgerRecord): string[] {
    if (record.type === "spawned") return [record.spec.name];
    if (record.type === "posted") return record.to;
    if (!("clone" in record) || typeof record.clone !== "string") return [];
    const { race } = cloneOf(this.swarm, record.clone).spec;
    return (record.type === "landed" && this.swarm.races.get(race ?? "")?.racers) || [record.clone];
  }

  private releases(record: LedgerRecord): boolean {
    if (record.type !== "ended" || this.heldUp.size === 0) return false;
    return record.outcome.status !== "succeeded" || [...this.heldUp].some((clone) => !isBlocked(this.swarm, clone));
  }

  private rebuild(): void {
    for (const place of [this.open, this.inLine, this.heldUp]) place.clear();
    for (const clone of this.swarm.clones.values()) if (!isTidy(clone)) this.placeOf(clone).add(clone);
    this.isStale = false;
  }

  private placeOf(clone: CloneState): Set<CloneState> {
    const { epoch, parent, outcome, held, release, mail, spec } = clone;
    if (epoch > 0 || parent !== null || outcome || held || release || mail.length > 0 || spec.last) return this.open;
    const hasFailed = (other: CloneState) => other.outcome && other.outcome.status !== "succeeded";
    if (beatenBy(this.swarm, clone) !== null || predecessors(this.swarm, clone).some(hasFailed)) return this.open;
    return isBlocked(this.swarm, clone) ? this.heldUp : this.inLine;
  }
}

function isTidy({ outcome, placement, sandbox, mail, cursor }: CloneState): boolean {
  return outcome !== null && !placement && sandbox.state === "none" && mail.length <= cursor;
}
