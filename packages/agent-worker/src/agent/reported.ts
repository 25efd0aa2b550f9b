import { addSpending, NOTHING_SPENT, type Spending } from "@roslin/protocol";

type Totals = Record<"usd" | "input" | "output" | "cached", number>;

/** What an agent with its own login says that it has spent. It reports running totals for its session. */
export class ReportedSpending {
  private unsettled = NOTHING_SPENT;
  private last: Totals = { usd: 0, input: 0, output: 0, cached: 0 };

  /** The totals of a session that is resumed include what has been charged for it. */
  resume({ usd, tokens }: Spending): void {
    this.last = { usd, ...tokens };
  }

  add({ usd, tokens }: { usd?: unknown; tokens?: unknown }): void {
    const { totalTokens, inputTokens, outputTokens, cachedReadTokens } = Object(tokens);
    // Agents disagree on whether their input includes what was cached. The total always does.
    const input = totalTokens > 0 ? totalTokens - outputTokens : inputTokens;
    const more = {
      tokens: {
        input: this.growth("input", input),
        output: this.growth("output", outputTokens),
        cached: this.growth("cached", cachedReadTokens),
      },
      usd: this.growth("usd", usd),
    };
    const hasTokens = more.tokens.input + more.tokens.output > 0;
    const marks = { unpriced: hasTokens && this.last.usd === 0, estimated: hasTokens || more.usd > 0 };
    this.unsettled = addSpending(this.unsettled, { ...more, ...marks });
  }

  take(): Spending {
    const { unsettled } = this;
    this.unsettled = NOTHING_SPENT;
    return unsettled;
  }

  /** A total that has fallen has started again. */
  private growth(key: keyof Totals, total: unknown): number {
    if (typeof total !== "number" || !Number.isFinite(total) || total < 0) return 0;
    const before = this.last[key];
    this.last[key] = total;
    return total < before ? total : total - before;
  }
}
