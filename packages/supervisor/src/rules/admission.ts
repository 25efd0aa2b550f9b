import { formatDuration } from "@roslin/base";
import {
  type Admission,
  type Bookmark,
  type Budget,
  DEFAULT_BUDGET,
  isOnDefaultDollars,
  type Limits,
  type Pause,
  type Quote,
  type Spending,
} from "@roslin/protocol";
import { type CloneState, type SwarmState, subtree } from "@roslin/state";
import {
  type Account,
  accountsAbove,
  balanceOf,
  clonesUnder,
  LOW,
  MEASURES,
  stepLimitOf,
  timersAbove,
} from "./accounts.ts";
import { allowanceFor, allowancesNearLimits } from "./allowances.ts";

/** A reply that passes its limit may take this share of what the budget has left for its clone, and so many tokens. */
const OVERRUN = { share: 0.25, tokens: 500_000 };

/** The request cannot be decided until these allowances have been given back. */
export interface Recall {
  type: "recall";
  reservations: string[];
}

/**
 * Whether a clone may make a model request. It has to fit every limit above the clone, beside what is spent and what
 * others have reserved. If only reservations are in the way, it waits for them. Its reply is held to its share of what
 * is left. With `journal`, it may be given an allowance.
 */
export function admit(
  swarm: SwarmState,
  clone: CloneState,
  step: number,
  quote: Quote & { journal?: Bookmark },
  nowMs: number,
): Admission | Recall {
  const { value, owner, last } = stepLimitOf(swarm, clone);
  if (step > last) {
    const reason = `${clone.spec.name} has used its ${value} steps`;
    return { type: "refused", pause: { reason, limit: { key: "steps", value, owner } } };
  }
  const accounts = accountsAbove(swarm, clone).map((account) => balanceOf(swarm, account));
  const reservations = allowancesNearLimits(swarm, accounts, quote.most);
  if (reservations.length > 0) return { type: "recall", reservations };
  const short = accounts.find(({ of, left }) => of(quote.least) > left);
  const pause = timeLimitPause(swarm, clone, nowMs) ?? (short && spendingLimitPause(short, quote));
  if (pause) return { type: "refused", pause };

  const most = withOutput(quote, replyLimit(swarm, quote, accounts));
  if (accounts.some(({ of, left, reserved }) => reserved > 0 && reserved + of(most) > left))
    return { type: "wait", why: "others have reserved what is left of the budget" };
  const { journal } = quote;
  const allowance = journal && allowanceFor(swarm, clone, { step, most: quote.most, journal }, accounts, nowMs);
  return { type: "granted", most, spareOutput: spareOutput(swarm, quote, most, accounts), allowance };
}

/** The pause that is due if time is up for the swarm, or for a subtree that `clone` is in. */
export function timeLimitPause(swarm: SwarmState, clone: CloneState | null, nowMs: number): Pause | null {
  const late = timersAbove(swarm, clone, nowMs).find(({ left }) => left <= 0);
  if (!late) return null;
  const { owner, value } = late;
  const whose = owner ? `${owner.spec.name}'s` : "the";
  const limit = { key: "timeMs" as const, owner: owner?.spec.name ?? null, value };
  return { reason: `${whose} time limit of ${formatDuration(value)} has been reached`, limit };
}

/** `last` is what the clone's last request cost. */
export function budgetOf(swarm: SwarmState, clone: CloneState, last: Spending, nowMs: number): Budget {
  const stepLimit = stepLimitOf(swarm, clone);
  const steps = { key: "steps", value: stepLimit.value, left: stepLimit.last - clone.steps };
  const accounts = accountsAbove(swarm, clone);
  const timers = timersAbove(swarm, clone, nowMs);
  const least = (limits: { left: number }[]) =>
    limits.length === 0 ? null : Math.max(0, Math.min(...limits.map(({ left }) => left)));
  const low = [
    ...(clone.steps >= stepLimit.firstLow ? [steps] : []),
    ...accounts.filter(({ left, value, of }) => left <= Math.max(value * LOW.share, of(last) * LOW.requests)),
    ...timers.filter(({ left, value }) => left <= value * LOW.share),
  ];
  return {
    steps: Math.max(0, steps.left),
    tokens: least(accounts.filter(({ key }) => key === "tokens")),
    usd: least(accounts.filter(({ key }) => key === "usd")),
    timeMs: least(timers),
    low: low.filter(({ left }) => left > 0).map(({ key, value }) => `${key}=${value}`),
  };
}

function spendingLimitPause({ owner, key, value, left, of }: Account, { most, least }: Quote): Pause {
  const { format } = MEASURES[key];
  const whose = owner ? `${owner.spec.name}'s` : "the";
  return {
    reason: `${format(value - left)} of ${whose} limit of ${format(value)} are used, and the next request could cost ${format(of(least))}`,
    limit: { key, owner: owner?.spec.name ?? null, value: Math.max(value, value - left, of(most)) },
  };
}

/**
 * The limit on a reply. What is left is divided among the running clones, or a few large reservations would make all
 * the others wait. That takes no reply below the quote's `minOutput`, unless the budget as a whole is too small for it.
 */
function replyLimit(swarm: SwarmState, quote: Quote, accounts: Account[]): number {
  const { most, least, minOutput } = quote;
  const limits = accounts.map(({ owner, of, left }) => {
    const perToken = costPerOutputToken(quote, of);
    const within = (amount: number) => least.tokens.output + Math.floor((amount - of(least)) / perToken);
    // Most requests are far from any limit, and need no count of the clones.
    if (!(perToken > 0) || of(most) * clonesUnder(swarm, null) <= left) return Infinity;
    return Math.min(within(left), Math.max(minOutput, within(left / runningUnder(swarm, owner))));
  });
  return Math.max(least.tokens.output, Math.min(most.tokens.output, ...limits));
}

/** A small share of what is left, so that every running clone could overrun at once. */
function spareOutput(swarm: SwarmState, quote: Quote, granted: Spending, accounts: Account[]): number {
  const clones = clonesUnder(swarm, null);
  const spares = accounts.map(({ of, left }) => {
    const perToken = costPerOutputToken(quote, of);
    return perToken === 0 ? Infinity : ((left / clones - of(granted)) * OVERRUN.share) / perToken || 0;
  });
  return Math.floor(Math.max(0, Math.min(OVERRUN.tokens, ...spares)));
}

function costPerOutputToken({ most, least }: Quote, of: Account["of"]): number {
  return (of(most) - of(least)) / (most.tokens.output - least.tokens.output);
}

function withOutput({ most, least }: Quote, output: number): Spending {
  if (output === most.tokens.output) return most;
  const share = (output - least.tokens.output) / (most.tokens.output - least.tokens.output);
  return { ...least, tokens: { ...least.tokens, output }, usd: least.usd + (most.usd - least.usd) * share };
}

function runningUnder(swarm: SwarmState, owner: CloneState | null): number {
  return Math.max(1, owner ? subtree(swarm, owner).filter(({ placement }) => placement).length : swarm.placed.size);
}

/**
 * The default budget in dollars cannot bound a model that is free, or whose price is unknown. These are the limits to
 * set when such a model first comes into use, and null at any other time.
 */
export function defaultTokenLimit(swarm: SwarmState, step: number, { most }: Quote): Partial<Limits> | null {
  const isUnbounded = most.unpriced || (most.usd === 0 && step > 0);
  if (!isUnbounded || swarm.limits.tokens !== null || !isOnDefaultDollars(swarm.spec, swarm.limits)) return null;
  return defaultTokens(swarm);
}

/** A user's change of a swarm's limits. Lifting the default dollars leaves the default tokens, as in a goal file. */
export function withDefaultTokens(swarm: SwarmState, limits: Partial<Limits>): Partial<Limits> {
  const isLifted = limits.usd === null && swarm.limits.tokens === null && isOnDefaultDollars(swarm.spec, swarm.limits);
  return isLifted ? { ...defaultTokens(swarm), ...limits } : limits;
}

function defaultTokens({ spent }: SwarmState): Partial<Limits> {
  return { tokens: MEASURES.tokens.of(spent) + DEFAULT_BUDGET.tokens };
}
