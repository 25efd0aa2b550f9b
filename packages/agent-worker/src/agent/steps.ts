import { type GateSettings, NOTHING_SPENT, type Quote, type Setback, type Spending } from "@roslin/protocol";
import type { Reservation } from "../model/budget.ts";
import type { ModelContext } from "../model/context.ts";

const NO_GATE = { name: "its agent", gate: { name: "agent" } };
const FREE: Quote = { most: NOTHING_SPENT, least: NOTHING_SPENT, minOutput: 0 };

/** Counts an agent's steps against the clone's limits. Several of its requests can be under way at once. */
export class Steps {
  private taken: number;
  private open = 0;
  private unmetered: Reservation | null = null;

  constructor(private readonly context: ModelContext) {
    this.taken = context.assignment.used.steps;
  }

  /** Each reservation that is granted has to be `answered` or `failed`. */
  async reserve(model: { name: string; gate: GateSettings }, quote: Quote, signal: AbortSignal) {
    const turn = { step: this.taken + ++this.open, cursor: null, isConcurrent: true };
    const admission = await this.context.budget.reserve(model, quote, turn, signal).catch((error) => {
      this.open -= 1;
      throw error;
    });
    if (admission.type !== "granted") this.open -= 1;
    return admission;
  }

  async answered(reservation: Reservation, spent: Spending): Promise<void> {
    const { budget } = this.context;
    this.open -= 1;
    budget.settleReply({ ...reservation, step: ++this.taken }, spent);
    await budget.latest;
  }

  failed(...settlement: Parameters<ModelContext["budget"]["settle"]>): Promise<void> {
    this.open -= 1;
    return this.context.budget.settle(...settlement);
  }

  /** Begins a step that Roslin sees no request for, unless one is under way or a limit has been reached. */
  async beginUnmetered(): Promise<Setback | null> {
    if (this.unmetered) return null;
    const admission = await this.reserve(NO_GATE, FREE, new AbortController().signal);
    if (admission.type === "granted") this.unmetered = admission;
    return admission.type === "refused" ? { type: "paused", pause: admission.pause } : null;
  }

  /** Ends that step, and charges what the agent has reported. It counts as a step only if it `isTaken`. */
  async endUnmetered(spent: Spending, isTaken: boolean): Promise<void> {
    const { unmetered } = this;
    this.unmetered = null;
    if (unmetered) await (isTaken ? this.answered(unmetered, spent) : this.failed(unmetered, spent));
  }
}
