import { hasCode } from "@roslin/base";
import type {
  Admission,
  Budget,
  Caller,
  CloneRef,
  GateSettings,
  Quote,
  Spending,
  SupervisorCalls,
  Turn,
  Verdict,
} from "@roslin/protocol";
import type { CloneContext } from "../context.ts";
import { remindWhile } from "../reminders.ts";

/** A shorter wait at the rate gate is normal, and is not logged. */
const REMINDERS = { firstMs: 3000, factor: 4 };

export type Reservation = Extract<Admission, { type: "granted" }> & { id: string; step: number | null };

/** Reserves and settles the cost of one incarnation's model requests with the supervisor. */
export class BudgetClient {
  /** What the clone has left after its last reply. It is pending while that reply is being settled. */
  latest: Promise<Budget | null> = Promise.resolve(null);
  private readonly ref: CloneRef;
  private readonly reportedLow = new Set<string>();
  private reservations = 0;

  constructor(private readonly context: CloneContext) {
    const { key, clone, epoch } = context.assignment;
    this.ref = { key, clone, epoch };
    if (epoch > 1) this.update((supervisor) => supervisor("budget", this.ref));
  }

  /** The budget, if a limit is nearly used up and this incarnation has not been told of it yet. */
  async newlyLow(): Promise<Budget | null> {
    const budget = await this.latest;
    if (!budget?.low.some((limit) => !this.reportedLow.has(limit))) return null;
    for (const limit of budget.low) this.reportedLow.add(limit);
    return budget;
  }

  /** Waits until both the budget and the rate gate admit a request to `model`, or one of them refuses it. */
  reserve(model: { name: string; gate: GateSettings }, quote: Quote, turn: Turn | null, signal: AbortSignal) {
    const { worker, log } = this.context;
    const id = `${this.ref.clone}/${this.ref.epoch}/${++this.reservations}`;
    const step = turn?.step ?? null;
    const request = {
      ...this.ref,
      id,
      worker: worker.name,
      step: step ?? 0,
      gate: model.gate,
      ...quote,
    };
    const startMs = performance.now();
    let why: string | null = null;
    const poll = async () => {
      for (;;) {
        signal.throwIfAborted();
        const admission = await worker.supervisor("reserve", { ...request, waitedMs: performance.now() - startMs });
        if (admission.type === "granted") return { ...admission, id, step };
        if (admission.type !== "wait") return admission;
        why = admission.why;
      }
    };
    return remindWhile(
      poll(),
      () => why && log({ type: "waiting", msg: `waiting for ${model.name}: ${why}` }),
      REMINDERS,
    );
  }

  /** Settles in the background while the clone acts on the reply. Its next request and its exit wait for `latest`. */
  settleReply({ id, step }: Reservation, spent: Spending, secrets?: Record<string, string>): void {
    this.update((supervisor) =>
      supervisor("settle", { ...this.ref, reservation: id, spent, step, secrets, verdict: { type: "answered" } }),
    );
  }

  /** Settles a request that completed no turn. */
  async settle({ id }: Reservation, spent: Spending, verdict?: Verdict): Promise<void> {
    await this.context.worker.supervisor("settle", { ...this.ref, reservation: id, spent, step: null, verdict });
  }

  /** Waits out any outage of the supervisor, because an unsettled request would keep its place at the rate gate. */
  private update(ask: (supervisor: Caller<SupervisorCalls>) => Promise<Budget>): void {
    const { worker, log } = this.context;
    this.latest = ask(worker.supervisor).catch((error) => {
      if (!hasCode(error, "unavailable")) throw error;
      log({ type: "waiting", msg: "waiting for a supervisor" });
      return ask(worker.bus.supervisor(Infinity));
    });
    this.latest.catch(() => {});
  }
}
