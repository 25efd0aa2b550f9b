import { Notifier } from "@roslin/base";
import type { Admission, LedgerRecord, ReservationRequest } from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import { requireCurrent } from "./fencing.ts";
import type { Ledger } from "./ledger.ts";
import type { Recalls } from "./recalls.ts";
import { admit, defaultTokenLimit } from "./rules/admission.ts";
import { Gate, type Size } from "./rules/gate.ts";

/** After this long a request is answered with "wait", so that its worker can check whether it is still wanted. */
const ANSWER_WITHIN_MS = 1000;
/** How often waiting requests are checked again, since a cool-down can end with no event. */
const RECHECK_MS = 50;

interface Waiter {
  ledger: Ledger;
  request: ReservationRequest;
  sinceMs: number;
  answer: { resolve(admission: Admission): void; reject(error: unknown): void };
}

/** Where model requests wait for their endpoint's gate and their swarm's budget. Every swarm uses the same queues. */
export class AdmissionQueues {
  private readonly queues = new Map<string, Queue>();
  /** The queue that each open reservation has passed. */
  private readonly passed = new Map<string, Queue>();

  constructor(private readonly recalls: Pick<Recalls, "recall">) {}

  async request(ledger: Ledger, request: ReservationRequest): Promise<Admission> {
    // A repeated request must not queue for a reservation that it already has.
    return granted(ledger.state, request) ?? this.at(request.gate.name).join(ledger, request);
  }

  /** Registers the outages and open reservations of a swarm that has just been created, or taken over from another supervisor. */
  adopt(swarm: SwarmState): void {
    for (const { outages, triedAtMs } of swarm.pause ? [] : swarm.outages.values())
      for (const outage of outages) this.gate(outage.gate).restore(outage, triedAtMs);
    for (const [id, open] of swarm.reservations) this.enter(swarm, id, open.gate, open, Date.now());
    this.recallOutdated(swarm);
    if (swarm.updatedAtMs === swarm.createdAtMs) this.unblock();
  }

  gate(name: string): Gate {
    return this.at(name).gate;
  }

  /** Gates follow the ledger, so whatever ends a reservation, a lost worker included, frees its place. */
  observe(swarm: SwarmState, record: LedgerRecord): void {
    if (record.type === "resumed" && record.id !== undefined) this.unblock();
    if (record.type === "limited" || record.type === "revised") this.recallOutdated(swarm);
    if (record.type === "reserved") this.enter(swarm, record.id, record.gate, record, record.atMs);
    if (record.type !== "drawn" && record.type !== "settled") return;

    const id = `${swarm.key}/${record.reservation}`;
    const queue = this.passed.get(id);
    if (record.type === "settled") {
      this.passed.delete(id);
      queue?.allowances.delete(id);
      queue?.gate.leave(id, record.spent.tokens, record.verdict, record.atMs);
      queue?.recallIfStrict();
    } else if (record.draws.length > 0) queue?.gate.drew(id);
    if (record.type === "settled" || record.keeps) for (const { notifier } of this.queues.values()) notifier.notify();
  }

  private enter(swarm: SwarmState, reservation: string, gate: string, size: Size, atMs: number): void {
    const [id, queue] = [`${swarm.key}/${reservation}`, this.at(gate)];
    this.passed.set(id, queue);
    queue.gate.enter(id, size, atMs);
    if (swarm.reservations.get(reservation)?.allowance) queue.allowances.set(id, { swarm, reservation });
    queue.recallIfStrict();
  }

  private recallOutdated(swarm: SwarmState): void {
    for (const [id, { allowance }] of swarm.reservations)
      if (allowance?.status === "outdated") this.recalls.recall(swarm, id);
  }

  private unblock(): void {
    for (const { gate } of this.queues.values()) gate.unblock();
  }

  private at(name: string): Queue {
    const queue = this.queues.get(name) ?? new Queue(this.recalls);
    this.queues.set(name, queue);
    return queue;
  }
}

/**
 * The requests that wait at one gate. They are handled one at a time, so nothing can take a request's place between the
 * gate's yes and its reservation.
 */
class Queue {
  readonly gate = new Gate();
  readonly notifier = new Notifier();
  /** The allowances at this gate that have not been recalled for its sake. */
  readonly allowances = new Map<string, { swarm: SwarmState; reservation: string }>();
  private readonly waiting = new Set<Waiter>();

  constructor(private readonly recalls: Pick<Recalls, "recall">) {}

  recallIfStrict(): void {
    if (!this.gate.isStrict(Date.now())) return;
    for (const { swarm, reservation } of this.allowances.values()) this.recalls.recall(swarm, reservation);
    this.allowances.clear();
  }

  join(ledger: Ledger, request: ReservationRequest): Promise<Admission> {
    return new Promise((resolve, reject) => {
      this.waiting.add({ ledger, request, sinceMs: Date.now(), answer: { resolve, reject } });
      if (this.waiting.size === 1) void this.serve();
      else this.notifier.notify();
    });
  }

  private async serve(): Promise<void> {
    const arrivalMs = ({ sinceMs, request }: Waiter) => sinceMs - request.waitedMs;
    for (;;) {
      // No request overtakes one that waits for the gate, or a large one could wait for ever behind small ones.
      let ahead: Admission | null = null;
      for (const waiter of [...this.waiting].sort((a, b) => arrivalMs(a) - arrivalMs(b))) {
        const { request, ledger } = waiter;
        const decision = this.gate.check(
          request.gate,
          request,
          Date.now(),
          ledger.state.responders.has(request.gate.name),
        );
        this.recallIfStrict();
        if (decision.type === "wait") ahead ??= decision;
        try {
          const admission = decision.type === "barred" ? decision : (ahead ?? (await this.reserve(waiter)));
          if (admission.type === "wait" && Date.now() - waiter.sinceMs < ANSWER_WITHIN_MS) continue;
          waiter.answer.resolve(admission);
        } catch (error) {
          waiter.answer.reject(error);
        }
        this.waiting.delete(waiter);
      }
      // With no await between the last delete and this, a newcomer either is seen here or starts a loop of its own.
      if (this.waiting.size === 0) return;
      await this.notifier.wait(RECHECK_MS);
    }
  }

  private reserve({ ledger, request }: Waiter): Promise<Admission> {
    const { id, clone, worker, step, gate, uncached } = request;
    const { state } = ledger;
    return ledger.transact(async (commit) => {
      const made = granted(state, request);
      if (made) return made;
      const incarnation = requireCurrent(state, request);
      // The clone is about to be halted, and must spend nothing more before it is.
      if (state.pause || incarnation.held) return { type: "wait", why: null };
      const limits = defaultTokenLimit(state, step, request);
      if (limits) await commit({ type: "limited", clone: null, limits });
      const journal = this.gate.offersAllowances(Date.now()) ? request.journal : undefined;
      const admission = admit(state, incarnation, step, { ...request, journal }, ledger.nowMs());
      if (admission.type === "recall") {
        for (const reservation of admission.reservations) this.recalls.recall(state, reservation);
        return { type: "wait", why: null };
      }
      if (admission.type !== "granted") return admission;
      const { most, allowance } = admission;
      await commit({ type: "reserved", id, clone, worker, gate: gate.name, most, uncached, allowance });
      return admission;
    });
  }
}

/** The answer to a request that has been granted before. */
function granted({ reservations }: SwarmState, { id, most }: ReservationRequest): Admission | undefined {
  const made = reservations.get(id);
  return (
    made &&
    (made.allowance ? { type: "granted", most, allowance: made.allowance } : { type: "granted", most: made.most })
  );
}
