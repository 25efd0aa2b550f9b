import { formatDuration, grouped } from "@roslin/base";
import {
  type Admission,
  addSpending,
  type Budget,
  DEFAULT_BUDGET,
  isOnDefaultDollars,
  type Limits,
  NOTHING_SPENT,
  type Pause,
  type Quote,
  type Spending,
} from "@roslin/protocol";
import { type CloneState, cloneOf, lineage, nearestLimit, type SwarmState, subtree, workedMs } from "@roslin/state";

const MEASURES = {
  tokens: {
    of: ({ tokens }: Spending) => tokens.input + tokens.output,
    format: (amount: number) => `${grouped(amount)} tokens`,
  },
  usd: { of: ({ usd }: Spending) => usd, format: (amount: number) => `$${Number(amount.toFixed(4))}` },
};

/** A limit is low with this share of it left, or room for only this many more requests like the last. */
const LOW = { share: 0.2, requests: 3, steps: 5 };

/** A reply that passes its limit may take this share of what the budget has left for its clone, and so many tokens. */
const OVERRUN = { share: 0.25, tokens: 500_000 };

/** One limit on tokens or dollars: the swarm's, or that of a clone. */
interface Account {
  owner: CloneState | null;
  key: keyof typeof MEASURES;
  value: number;
  left: number;
  of(spending: Spending): number;
}

/**
 * Whether a clone may make a model request. It has to fit every limit above the clone, beside what is spent and what
 * others have reserved. If only reservations are in the way, it waits for them. Its reply is held to its share of what
 * is left.
 */
export function admit(swarm: SwarmState, clone: CloneState, step: number, quote: Quote, nowMs: number): Admission {
  const steps = nearestLimit(swarm, clone, "steps");
  if (step - clone.stepsForgiven > steps.value) {
    const reason = `${clone.spec.name} has used its ${steps.value} steps`;
    return { type: "refused", pause: { reason, limit: { key: "steps", ...steps } } };
  }
  const accounts = accountsAbove(swarm, clone);
  const short = accounts.find(({ of, left }) => of(quote.least) > left);
  const pause = timeLimitPause(swarm, clone, nowMs) ?? (short && spendingLimitPause(short, quote));
  if (pause) return { type: "refused", pause };

  const most = withOutput(quote, replyLimit(swarm, quote, accounts));
  const isCrowded = ({ owner, of, left }: Account) => {
    const reserved = of(reservedUnder(swarm, owner));
    return reserved > 0 && reserved + of(most) > left;
  };
  return accounts.some(isCrowded)
    ? { type: "wait", why: "others have reserved what is left of the budget" }
    : { type: "granted", most, spareOutput: spareOutput(swarm, quote, most, accounts) };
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
  const { value: stepLimit } = nearestLimit(swarm, clone, "steps");
  const steps = { key: "steps", value: stepLimit, left: stepLimit - clone.steps + clone.stepsForgiven };
  const accounts = accountsAbove(swarm, clone);
  const timers = timersAbove(swarm, clone, nowMs);
  const least = (limits: { left: number }[]) =>
    limits.length === 0 ? null : Math.max(0, Math.min(...limits.map(({ left }) => left)));
  const low = [
    ...(steps.left <= Math.min(LOW.steps, Math.ceil(stepLimit * LOW.share)) ? [steps] : []),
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

function ownersAbove(
  swarm: SwarmState,
  clone: CloneState | null,
): { owner: CloneState | null; limits: Partial<Limits> }[] {
  return [null, ...(clone ? lineage(swarm, clone) : [])].map((owner) => ({ owner, limits: (owner ?? swarm).limits }));
}

function accountsAbove(swarm: SwarmState, clone: CloneState): Account[] {
  return ownersAbove(swarm, clone).flatMap(({ owner, limits }) =>
    (["tokens", "usd"] as const).flatMap((key) => {
      const [value, { of }] = [limits[key], MEASURES[key]];
      return value ? [{ owner, key, value, of, left: value - of(owner?.subtreeSpent ?? swarm.spent) }] : [];
    }),
  );
}

function timersAbove(swarm: SwarmState, clone: CloneState | null, nowMs: number) {
  const swarmMs = workedMs(swarm, nowMs);
  return ownersAbove(swarm, clone).flatMap(({ owner, limits: { timeMs: value } }) =>
    value ? [{ owner, key: "timeMs", value, left: value - (owner ? workedMs(owner, swarmMs) : swarmMs) }] : [],
  );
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
function replyLimit(swarm: SwarmState, { most, least, minOutput }: Quote, accounts: Account[]): number {
  const limits = accounts.map(({ owner, of, left }) => {
    const perToken = (of(most) - of(least)) / (most.tokens.output - least.tokens.output);
    const within = (amount: number) => least.tokens.output + Math.floor((amount - of(least)) / perToken);
    // Most requests are far from any limit, and need no count of the clones.
    if (!(perToken > 0) || of(most) * Math.max(1, Math.min(swarm.unfinished, swarm.limits.parallel)) <= left)
      return Infinity;
    return Math.min(within(left), Math.max(minOutput, within(left / runningUnder(swarm, owner))));
  });
  return Math.max(least.tokens.output, Math.min(most.tokens.output, ...limits));
}

/** A small share of what is left, so that every running clone could overrun at once. */
function spareOutput(swarm: SwarmState, quote: Quote, granted: Spending, accounts: Account[]): number {
  const { most, least } = quote;
  const clones = Math.max(1, Math.min(swarm.unfinished, swarm.limits.parallel));
  const spares = accounts.map(({ of, left }) => {
    const perToken = (of(most) - of(least)) / (most.tokens.output - least.tokens.output);
    return perToken === 0 ? Infinity : ((left / clones - of(granted)) * OVERRUN.share) / perToken || 0;
  });
  return Math.floor(Math.max(0, Math.min(OVERRUN.tokens, ...spares)));
}

function withOutput({ most, least }: Quote, output: number): Spending {
  if (output === most.tokens.output) return most;
  const share = (output - least.tokens.output) / (most.tokens.output - least.tokens.output);
  return { ...least, tokens: { ...least.tokens, output }, usd: least.usd + (most.usd - least.usd) * share };
}

function runningUnder(swarm: SwarmState, owner: CloneState | null): number {
  let count = 0;
  for (const { placement } of owner ? subtree(swarm, owner) : swarm.clones.values()) if (placement) count += 1;
  return Math.max(1, count);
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

function reservedUnder(swarm: SwarmState, owner: CloneState | null): Spending {
  return [...swarm.reservations.values()]
    .filter(({ clone }) => owner === null || lineage(swarm, cloneOf(swarm, clone)).includes(owner))
    .reduce((sum, { most }) => addSpending(sum, most), NOTHING_SPENT);
}
