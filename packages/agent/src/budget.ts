import { type Budget, formatDuration } from "@roslin/protocol";
import type { Clone } from "./clone.ts";

export function describeBudget({ voice }: Clone, { steps, tokens, usd, timeMs }: Budget): string {
  const cents = usd === null ? null : usd.toFixed(usd < 0.1 ? 3 : 2);
  const time = timeMs === null ? null : formatDuration(Math.round(timeMs / 1000) * 1000);
  return voice.say("turns#budget", { steps, tokens: tokens?.toLocaleString("en-US"), usd: cents, time });
}

/** A warning for the limits that are nearly used up, once for each. */
export function lowBudget(clone: Clone, budget: Budget): { low: string[]; notes: string[] } {
  const low = budget.low.filter((limit) => !clone.journal.state.low.has(limit));
  if (low.length === 0) return { low, notes: [] };
  const left = describeBudget(clone, budget);
  clone.log({ type: "notice", msg: `near a limit. ${left}` });
  return { low, notes: [clone.voice.say("turns#low", { left })] };
}
