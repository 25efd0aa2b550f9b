import { formatDuration, grouped } from "@roslin/base";
import type { Budget, JournalEvent } from "@roslin/protocol";
import type { Clone } from "./clone.ts";

export function describeBudget({ prompts }: Clone, { steps, tokens, usd, timeMs }: Budget): string {
  return prompts.render("turns#budget", {
    steps,
    tokens: tokens == null ? undefined : grouped(tokens),
    usd: usd === null ? null : usd.toFixed(usd < 0.1 ? 3 : 2),
    time: timeMs === null ? null : formatDuration(Math.round(timeMs / 1000) * 1000),
  });
}

/** A warning for the limits that are nearly used up, once for each. */
export function warnOfLimits(clone: Clone, budget: Budget): JournalEvent | null {
  const limits = budget.low.filter((limit) => !clone.journal.state.low.has(limit));
  if (limits.length === 0) return null;
  const left = describeBudget(clone, budget);
  clone.log({ type: "notice", msg: `near a limit. ${left}` });
  return { type: "ran_low", limits, text: clone.prompts.render("turns#low", { left }) };
}
