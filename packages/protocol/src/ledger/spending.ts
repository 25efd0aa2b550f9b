import { addTokens, NO_TOKENS } from "../conversation.ts";
import type { Spending } from "./events.ts";

export const NOTHING_SPENT: Spending = { tokens: NO_TOKENS, usd: 0, unpriced: false, estimated: false };

export function addSpending(a: Spending, b: Spending): Spending {
  return {
    tokens: addTokens(a.tokens, b.tokens),
    usd: a.usd + b.usd,
    unpriced: a.unpriced || b.unpriced,
    estimated: a.estimated || b.estimated,
  };
}
