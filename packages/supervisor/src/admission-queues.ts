import { Notifier } from "@roslin/base";
import type { Admission, LedgerRecord, ReservationRequest } from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import { requireCurrent } from "./fencing.ts";
import type { Ledger } from "./ledger.ts";
import { admit, defaultTokenLimit } from "./rules/admission.ts";
import { Gate } from "./rules/gate.ts";

/** After this long a request is answered with "wait", so that its worker can check whether it is still wanted. */
const ANSWER_WITHIN_MS = 1000;
/** How often waiting requests are checked again, since a cool-down can end with no event. */
const LOOK_MS = 50;

interface Waiter {
  ledger: Ledger;
  request: ReservationRequest;
  sinceMs: number;
  answer: { resolve(admission: Admission): void; reject(error: unknown): void };
}

/** Where model requests wait for their endpoint's gate and their swarm's budget. Every swarm uses the same queues. */
export class AdmissionQueues {
  private readonly queues = new Map<string, Queue>();
  /** The gate of each open reservation. */
  private readonly gates = new Map<string, Gate>();

  async request(ledger: Ledger, request: ReservationRequest): Promise<Admission> {
    // A repeated request must not queue for a reservation that it already has.
    const made = ledger.state.reservations.get(request.id);
    if (made) return { type: "granted", most: made.most };
    return this.at(request.gate.name).join(ledger, request);
  }

  /** Registers the outages and open reservations of a swarm that has just been created, or taken over from another supervisor. */
  adopt(swarm: SwarmState): void {
    for (const { outages, triedAtMs } of swarm.pause ? [] : swarm.outages.values())
      for (const outage of outages) this.gate(outage.gate).restore(outage, triedAtMs);
    for (const [id, reservation] of swarm.reservations) {
      this.observe(swarm, { ...reservation, type: "reserved", id, atMs: Date.now() });
    }
    if (swarm.updatedAtMs === swarm.createdAtMs) this.unblock();
  }

  gate(name: string): Gate {
    return this.at(name).gate;
  }

  /** Gates follow the ledger, so whatever ends a reservation, a lost worker included, frees its place. */
  observe({ key }: SwarmState, record: LedgerRecord): void {
    if (record.type === "resumed" && record.id !== undefined) this.unblock();
    if (record.type === "reserved") {
      const { gate } = this.at(record.gate);
      this.gates.set(`${key}/${record.id}`, gate);
      gate.enter(`${key}/${record.id}`, record, record.atMs);
    }
    if (record.type === "settled") {
      const id = `${key}/${record.reservation}`;
      this.gates.get(id)?.leave(id, record.spent.tokens, record.verdict, record.atMs);
      this.gates.delete(id);
      for (const queue of this.queues.values()) queue.notifier.notify();
    }
  }

  private unblock(): void {
    for (const { gate } of this.queues.values()) gate.unblock();
  }

  private at(name: string): Queue {
    const queue = this.queues.get(name) ?? new Queue();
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
  private readonly waiting = new Set<Waiter>();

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
        if (decision.type === "wait") ahead ??= decision;
        try {
          const admission = decision.type === "barred" ? decision : (ahead ?? (await reserve(waiter)));
          if (admission.type === "wait" && Date.now() - waiter.sinceMs < ANSWER_WITHIN_MS) continue;
          waiter.answer.resolve(admission);
        } catch (error) {
          waiter.answer.reject(error);
        }
        this.waiting.delete(waiter);
      }
      // With no await between the last delete and this, a newcomer either is seen here or starts a loop of its own.
      if (this.waiting.size === 0) return;
      await this.notifier.wait(LOOK_MS);
    }
  }
}

function reserve({ ledger, request }: Waiter): Promise<Admission> {
  const { id, clone, worker, step, gate, uncached } = request;
  const { state } = ledger;
  return ledger.transact(async (commit) => {
    const made = state.reservations.get(id);
    if (made) return { type: "granted", most: made.most };
    const incarnation = requireCurrent(state, request);
    // The clone is about to be halted, and must spend nothing more before it is.
    if (state.pause || incarnation.held) return { type: "wait", why: null };
    const limits = defaultTokenLimit(state, step, request);
    if (limits) await commit({ type: "limited", clone: null, limits });
    const admission = admit(state, incarnation, step, request, ledger.nowMs());
    if (admission.type === "granted") {
      await commit({ type: "reserved", id, clone, worker, gate: gate.name, most: admission.most, uncached });
    }
    return admission;
  });
}
