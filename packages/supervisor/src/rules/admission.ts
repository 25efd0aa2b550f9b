import { formatDuration, grouped } from "@roslin/base";
import {
  type Admission,
  addSpending,
  type Budget,
  type Limits,
  NOTHING_SPENT,
  type Pause,
  type Quote,
  type Spending,
} from "@roslin/protocol";
import { type CloneState, cloneOf, lineage, nearestLimit, type SwarmState, workedMs } from "@roslin/state";

const MEASURES = {
  tokens: {
    of: ({ tokens }: Spending) => tokens.input + tokens.output,
    format: (amount: number) => `${grouped(amount)} tokens`,
  },
  usd: { of: ({ usd }: Spending) => usd, format: (amount: number) => `$${Number(amount.toFixed(4))}` },
};

/** A limit is low with this share of it left, or room for only this many more requests like the last. */
const LOW = { share: 0.2, requests: 3, steps: 5 };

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
 * others have reserved. If only reservations are in the way, it waits for them. Near a limit, its reply is held to what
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

  const most = affordable(quote, accounts);
  const isCrowded = ({ owner, of, left }: Account) => {
    const reserved = of(reservedUnder(swarm, owner));
    return reserved > 0 && reserved + of(most) > left;
  };
  return accounts.some(isCrowded)
    ? { type: "wait", why: "others have reserved what is left of the budget" }
    : { type: "granted", most };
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

/** The largest request, between the quote's least and most, that every account can pay for. */
function affordable({ most, least }: Quote, accounts: Account[]): Spending {
  const tight = accounts.filter(({ of, left }) => of(most) > left);
  if (tight.length === 0) return most;
  const span = most.tokens.output - least.tokens.output;
  const extra = Math.floor(
    Math.min(...tight.map(({ of, left }) => (span * (left - of(least))) / (of(most) - of(least)))),
  );
  const usd = least.usd + ((most.usd - least.usd) * extra) / span;
  return { ...least, tokens: { ...least.tokens, output: least.tokens.output + extra }, usd };
}

function reservedUnder(swarm: SwarmState, owner: CloneState | null): Spending {
  return [...swarm.reservations.values()]
    .filter(({ clone }) => owner === null || lineage(swarm, cloneOf(swarm, clone)).includes(owner))
    .reduce((sum, { most }) => addSpending(sum, most), NOTHING_SPENT);
}
