import { addTokens, NO_TOKENS, type Tokens } from "../conversation.ts";
import type { Price } from "../spec.ts";
import type { Spending } from "./events.ts";

export const NOTHING_SPENT: Spending = { tokens: NO_TOKENS, usd: 0, estimated: false };

export function addSpending(a: Spending, b: Spending): Spending {
  return {
    tokens: addTokens(a.tokens, b.tokens),
    usd: a.usd === null || b.usd === null ? null : a.usd + b.usd,
    estimated: a.estimated || b.estimated,
  };
}

export function spendingOf(tokens: Tokens, price: Price | undefined, estimated: boolean): Spending {
  if (!price) return { tokens, usd: null, estimated };
  const fresh = tokens.input - tokens.cached;
  const usd = fresh * price.input + tokens.cached * (price.cached ?? price.input) + tokens.output * price.output;
  return { tokens, usd: usd / 1e6, estimated };
}
