/** `input` includes `cached`. */
export interface Tokens {
  input: number;
  output: number;
  cached: number;
}

const NO_TOKENS: Tokens = { input: 0, output: 0, cached: 0 };

function addTokens(a: Tokens, b: Tokens): Tokens {
  return { input: a.input + b.input, output: a.output + b.output, cached: a.cached + b.cached };
}

/** What a number of model requests cost. */
export interface Spending {
  tokens: Tokens;
  /** The cost of the requests whose price is known. `unpriced` says that there were others. */
  usd: number;
  unpriced: boolean;
  /** Some of it was worked out from the length of the text, because no server reported it. */
  estimated: boolean;
}

export const NOTHING_SPENT: Spending = { tokens: NO_TOKENS, usd: 0, unpriced: false, estimated: false };

export function scaleSpending({ tokens, usd, ...marks }: Spending, factor: number): Spending {
  const scale = (count: number) => Math.trunc(count * factor);
  return {
    tokens: { input: scale(tokens.input), output: scale(tokens.output), cached: scale(tokens.cached) },
    usd: usd * factor,
    ...marks,
  };
}

/** A cost in the two measures that limits are set in. */
export interface Amount {
  tokens: number;
  usd: number;
}

export function amountOf({ tokens, usd }: Spending): Amount {
  return { tokens: tokens.input + tokens.output, usd };
}

/** Whether `part` costs no more than `whole`, in tokens and in dollars. */
export function fitsIn(part: Spending, whole: Spending): boolean {
  return part.usd <= whole.usd && amountOf(part).tokens <= amountOf(whole).tokens;
}

export function addSpending(a: Spending, b: Spending): Spending {
  return {
    tokens: addTokens(a.tokens, b.tokens),
    usd: a.usd + b.usd,
    unpriced: a.unpriced || b.unpriced,
    estimated: a.estimated || b.estimated,
  };
}
