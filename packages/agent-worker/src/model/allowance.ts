import {
  type Allowance,
  addSpending,
  type Draw,
  type Drawn,
  fitsIn,
  NOTHING_SPENT,
  type Spending,
} from "@roslin/protocol";

/** A clone's allowance, as its worker keeps count of it. It does no I/O. */
export class HeldAllowance {
  isRecalled = false;
  /** The request that is under way. */
  private open: { most: Spending; sinceMs: number } | null = null;
  private spent = NOTHING_SPENT;
  private count = 0;
  private unreported: Draw[] = [];
  private readonly unjournalled: Draw[] = [];
  private readonly untilMs: number;

  /** `askedAtMs` is a time from before the supervisor granted it, by `performance.now()`. */
  constructor(
    readonly id: string,
    private readonly gate: string,
    private readonly granted: Allowance,
    readonly spareOutput: number | undefined,
    askedAtMs: number,
  ) {
    this.untilMs = askedAtMs + (granted.forMs ?? Infinity);
  }

  get isIdle(): boolean {
    return this.open === null;
  }

  covers(gate: string, most: Spending): boolean {
    return gate === this.gate && !this.isOver && fitsIn(most, this.granted.each) && this.canPay(most);
  }

  begin(most: Spending): void {
    this.open = { most, sinceMs: Date.now() };
  }

  /** Counts the reply to the request that is under way. Returns whether the allowance is good for another like it. */
  draw(step: number, spent: Spending): boolean {
    const { most = this.granted.each, sinceMs: fromMs = Date.now() } = this.open ?? {};
    const draw = { number: ++this.count, step, spent, fromMs, toMs: Date.now() };
    this.unreported.push(draw);
    this.unjournalled.push(draw);
    this.spent = addSpending(this.spent, spent);
    this.open = null;
    return step < this.granted.lastStep && !this.isOver && this.canPay(most);
  }

  /** All that the supervisor has not acknowledged. */
  news(): Drawn {
    const keeps = this.isRecalled ? this.open?.most : undefined;
    return { reservation: this.id, draws: [...this.unreported], openSinceMs: this.open?.sinceMs, keeps };
  }

  acknowledge({ draws }: Drawn): void {
    const last = draws.at(-1)?.number ?? 0;
    this.unreported = this.unreported.filter(({ number }) => number > last);
  }

  /** The draws that no record of the journal has been given yet. */
  takeForJournal(): Drawn | undefined {
    return this.unjournalled.length > 0 ? { reservation: this.id, draws: this.unjournalled.splice(0) } : undefined;
  }

  private get isOver(): boolean {
    return this.isRecalled || performance.now() >= this.untilMs;
  }

  private canPay(most: Spending): boolean {
    return fitsIn(addSpending(this.spent, most), this.granted.total);
  }
}
