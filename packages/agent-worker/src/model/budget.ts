import { hasCode, RoslinError } from "@roslin/base";
import {
  type Admission,
  type Bookmark,
  type Budget,
  type Caller,
  type CloneRef,
  type Drawn,
  type GateSettings,
  NOTHING_SPENT,
  type Quote,
  type Spending,
  type SupervisorCalls,
  type Turn,
  type Verdict,
} from "@roslin/protocol";
import type { CloneContext, WorkerContext } from "../context.ts";
import { remindWhile } from "../reminders.ts";
import { HeldAllowance } from "./allowance.ts";

/** A shorter wait at the rate gate is normal, and is not logged. */
const REMINDERS = { firstMs: 3000, factor: 4 };
const ANSWERED: Verdict = { type: "answered" };

/** Permission to make one request. With `allowance`, it is drawn on that. */
export interface Reservation {
  type: "granted";
  id: string;
  step: number | null;
  most: Spending;
  spareOutput?: number;
  allowance?: HeldAllowance;
}

/** A clone's own journal, as far as its budget depends on it. */
export interface OwnJournal {
  /** Resolves when all the records that the clone has appended so far are stored. */
  readonly stored: Promise<void>;
  bookmark(): Bookmark;
}

type Context = Pick<CloneContext, "log"> & {
  assignment: CloneRef;
  worker: Pick<WorkerContext, "name" | "supervisor" | "bus" | "draws" | "holdsLease">;
};

type Settlement = Omit<Parameters<SupervisorCalls["settle"]>[0], keyof CloneRef>;

/** Pays for one incarnation's model requests: from its allowance if it has one, and otherwise through the supervisor. */
export class BudgetClient {
  /** What the clone had left at its last settlement. It is pending while that is being made. */
  latest: Promise<Budget | null> = Promise.resolve(null);
  private readonly ref: CloneRef;
  private readonly reportedLow = new Set<string>();
  private requests = 0;
  private allowance: HeldAllowance | null = null;
  /** The allowance of the last draw, which the journal may lack even after that allowance is settled. */
  private lastDrawn: HeldAllowance | null = null;

  constructor(
    private readonly context: Context,
    private readonly journal: OwnJournal,
  ) {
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

  /** What the clone has left now. */
  async current(): Promise<Budget> {
    await this.close();
    return this.context.worker.supervisor("budget", this.ref);
  }

  /** Waits until both the budget and the rate gate admit a request to `model`, or one of them refuses it. */
  async reserve(model: { name: string; gate: GateSettings }, quote: Quote, turn: Turn | null, signal: AbortSignal) {
    const id = `${this.ref.clone}/${this.ref.epoch}/${++this.requests}`;
    const step = turn?.step ?? null;
    const mayDraw = turn !== null && !turn.isConcurrent;
    const drawn = mayDraw && (await this.fromAllowance(model.gate.name, quote.most));
    if (drawn) return { ...drawn, id, step };

    const askedAtMs = performance.now();
    const journal = mayDraw ? this.journal.bookmark() : undefined;
    const admission = await this.ask(id, model, { ...quote, journal }, step, signal);
    if (admission.type !== "granted") return admission;
    const { most, spareOutput, allowance: granted } = admission;
    const allowance = granted && new HeldAllowance(id, model.gate.name, granted, spareOutput, askedAtMs);
    allowance?.begin(most);
    this.allowance = allowance ?? this.allowance;
    return { type: "granted", id, step, most, spareOutput, allowance } satisfies Reservation;
  }

  /** Settles in the background while the clone acts on the reply. Its next request and its exit wait for `latest`. */
  settleReply({ id, step, allowance }: Reservation, spent: Spending, secrets: Record<string, string> = {}): void {
    // Viewers have to learn a secret at once, so that they can mask it.
    const told = { verdict: ANSWERED, ...(Object.keys(secrets).length > 0 && { secrets }) };
    if (allowance && step !== null) {
      this.lastDrawn = allowance;
      if (allowance.draw(step, spent) && !told.secrets) this.context.worker.draws.report(this.ref.key, allowance);
      else this.settleLater({ ...this.end(allowance), ...told });
    } else this.settleLater({ reservation: id, spent, step, ...told });
  }

  /** Settles a request that completed no turn. If it was drawn on an allowance, that ends with it. */
  async settle({ id, allowance }: Reservation, spent: Spending, verdict?: Verdict): Promise<void> {
    const settlement = allowance ? this.end(allowance) : { reservation: id, step: null };
    await this.context.worker.supervisor("settle", { ...this.ref, ...settlement, spent, verdict });
  }

  /** The draws to store with the clone's next record. */
  takeForJournal(): Drawn | undefined {
    return this.lastDrawn?.takeForJournal();
  }

  /** Gives an allowance back, except for what the request that is under way has reserved of it. */
  async recall(id: string): Promise<void> {
    const { allowance } = this;
    if (allowance?.id !== id) return;
    allowance.isRecalled = true;
    if (allowance.isIdle) await this.close();
    else await this.context.worker.supervisor("drawn", [{ key: this.ref.key, ...allowance.news() }]);
  }

  /** Gives back any allowance, and waits for every settlement. No turn may be under way. */
  async close(): Promise<void> {
    if (this.allowance) this.settleLater(this.end(this.allowance));
    await this.latest;
  }

  private async fromAllowance(gate: string, most: Spending): Promise<Omit<Reservation, "id" | "step"> | null> {
    const { worker } = this.context;
    if (this.allowance) {
      // A supervisor that has given this worker up reads the journal, to learn whether a request may have been made.
      // So the record that leads to one is stored first, and only then is the lease known to be good.
      await this.journal.stored;
      if (!(await worker.holdsLease()))
        throw new RoslinError("fenced", `The worker ${worker.name} has lost its lease.`);
    }
    const { allowance } = this;
    if (!allowance?.covers(gate, most)) return this.close().then(() => null);
    allowance.begin(most);
    worker.draws.report(this.ref.key, allowance);
    return { type: "granted", most, spareOutput: allowance.spareOutput, allowance };
  }

  private ask(
    id: string,
    model: { name: string; gate: GateSettings },
    quote: Quote & { journal?: Bookmark },
    step: number | null,
    signal: AbortSignal,
  ): Promise<Exclude<Admission, { type: "wait" }>> {
    const { worker, log } = this.context;
    const request = { ...this.ref, id, worker: worker.name, step: step ?? 0, gate: model.gate, ...quote };
    const startMs = performance.now();
    let why: string | null = null;
    const poll = async () => {
      for (;;) {
        signal.throwIfAborted();
        const admission = await worker.supervisor("reserve", { ...request, waitedMs: performance.now() - startMs });
        if (admission.type !== "wait") return admission;
        why = admission.why;
      }
    };
    const remind = () => why && log({ type: "waiting", msg: `waiting for ${model.name}: ${why}` });
    return remindWhile(poll(), remind, REMINDERS);
  }

  /** Stops drawing on an allowance, and returns its settlement. */
  private end(allowance: HeldAllowance): Settlement {
    if (this.allowance === allowance) this.allowance = null;
    return { reservation: allowance.id, spent: NOTHING_SPENT, step: null, drawn: allowance.news() };
  }

  private settleLater(settlement: Settlement): void {
    this.update((supervisor) => supervisor("settle", { ...this.ref, ...settlement }));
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
