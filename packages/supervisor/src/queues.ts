import { Notifier } from "@roslin/base";
import type { Admission, LedgerRecord, ReservationRequest } from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import type { Ledger } from "./ledger.ts";
import { currentLife } from "./lives.ts";
import { admit } from "./rules/admission.ts";
import { Gate } from "./rules/gate.ts";

/** After this long an application is answered with "wait", so that its worker can see whether it is still wanted. */
const ANSWER_WITHIN_MS = 1000;
/** For what changes with time alone: a cool-down that ends, or a minute that passes. */
const LOOK_MS = 50;

interface Applicant {
  ledger: Ledger;
  application: ReservationRequest;
  sinceMs: number;
  answer: { resolve(admission: Admission): void; reject(error: unknown): void };
}

/** Where model requests wait for their endpoint's gate and their swarm's budget. Every swarm uses the same queues. */
export class Queues {
  private readonly queues = new Map<string, Queue>();
  /** The gate of each open reservation. */
  private readonly gates = new Map<string, Gate>();

  async apply(ledger: Ledger, application: ReservationRequest): Promise<Admission> {
    // A repeat must not queue for the place that it already has.
    const made = ledger.state.reservations.get(application.id);
    if (made) return { type: "granted", most: made.most };
    return this.at(application.gate.name).join(ledger, application);
  }

  /** A swarm has been made, or taken over with requests under way. */
  adopt(swarm: SwarmState): void {
    for (const [id, reservation] of swarm.reservations) {
      this.observe(swarm, { ...reservation, type: "reserved", id, atMs: Date.now() });
    }
    this.unbar();
  }

  /** Gates go by the ledger, so whatever ends a reservation, a lost worker included, gives its place back. */
  observe({ key }: SwarmState, record: LedgerRecord): void {
    if (record.type === "resumed" && record.id !== undefined) this.unbar();
    if (record.type === "reserved") {
      const { gate } = this.at(record.gate);
      this.gates.set(`${key}/${record.id}`, gate);
      gate.enter(`${key}/${record.id}`, record.most.tokens.input + record.most.tokens.output, record.atMs);
    }
    if (record.type === "settled") {
      const id = `${key}/${record.reservation}`;
      const { input, output } = record.spent.tokens;
      this.gates.get(id)?.leave(id, input + output, record.verdict, record.atMs);
      this.gates.delete(id);
      for (const queue of this.queues.values()) queue.bell.notify();
    }
  }

  private unbar(): void {
    for (const { gate } of this.queues.values()) gate.unbar();
  }

  private at(name: string): Queue {
    const queue = this.queues.get(name) ?? new Queue();
    this.queues.set(name, queue);
    return queue;
  }
}

/** One gate's applicants. They are considered one at a time, so what the gate said is still true at the reservation. */
class Queue {
  readonly gate = new Gate();
  readonly bell = new Notifier();
  private readonly waiting = new Set<Applicant>();

  join(ledger: Ledger, application: ReservationRequest): Promise<Admission> {
    return new Promise((resolve, reject) => {
      this.waiting.add({ ledger, application, sinceMs: Date.now(), answer: { resolve, reject } });
      if (this.waiting.size === 1) void this.serve();
      else this.bell.notify();
    });
  }

  private async serve(): Promise<void> {
    const arrivalMs = ({ sinceMs, application }: Applicant) => sinceMs - application.waitedMs;
    for (;;) {
      // Nobody passes one who waits for the gate, or a large request could wait for ever behind small ones.
      let ahead: Admission | null = null;
      for (const applicant of [...this.waiting].sort((a, b) => arrivalMs(a) - arrivalMs(b))) {
        const { gate, most } = applicant.application;
        const passage = this.gate.passage(gate, most.tokens.input + most.tokens.output, Date.now());
        if (passage.type === "wait") ahead ??= passage;
        try {
          const admission = passage.type === "barred" ? passage : (ahead ?? (await reserve(applicant)));
          if (admission.type === "wait" && Date.now() - applicant.sinceMs < ANSWER_WITHIN_MS) continue;
          applicant.answer.resolve(admission);
        } catch (error) {
          applicant.answer.reject(error);
        }
        this.waiting.delete(applicant);
      }
      // With no await between the last delete and this, a newcomer either is seen here or starts a loop of its own.
      if (this.waiting.size === 0) return;
      await this.bell.wait(LOOK_MS);
    }
  }
}

function reserve({ ledger, application }: Applicant): Promise<Admission> {
  const { id, clone, worker, step, gate } = application;
  const { state } = ledger;
  return ledger.transact(async (commit) => {
    const made = state.reservations.get(id);
    if (made) return { type: "granted", most: made.most };
    const life = currentLife(state, application);
    // The clone is about to be halted, and must spend nothing more before it is.
    if (state.pause || life.held) return { type: "wait", why: null };
    const admission = admit(state, life, step, application, Date.now());
    if (admission.type === "granted") {
      await commit({ type: "reserved", id, clone, worker, gate: gate.name, most: admission.most });
    }
    return admission;
  });
}
