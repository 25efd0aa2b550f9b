import { grouped } from "@roslin/base";
import { amountOf, type Spending } from "@roslin/protocol";
import {
  type CloneState,
  lineage,
  nearestLimit,
  type Reservation,
  type SwarmState,
  subtree,
  workedMs,
} from "@roslin/state";

// What is left of each limit above a clone.

export const MEASURES = {
  tokens: {
    of: (spending: Spending) => amountOf(spending).tokens,
    format: (amount: number) => `${grouped(amount)} tokens`,
  },
  usd: { of: ({ usd }: Spending) => usd, format: (amount: number) => `$${Number(amount.toFixed(4))}` },
};

/** A limit is low with this share of it left, or room for only this many more requests like the last. */
export const LOW = { share: 0.2, requests: 3, steps: 5 };

/** One limit on tokens or dollars: the swarm's, or that of a clone. */
export interface Account {
  owner: CloneState | null;
  key: keyof typeof MEASURES;
  value: number;
  left: number;
  of(spending: Spending): number;
}

/** An account, with the sum of the open reservations under it, and the most that one request of those can cost. */
export type Balance = Account & { reserved: number; costliest: number };

export function accountsAbove(swarm: SwarmState, clone: CloneState): Account[] {
  return ownersAbove(swarm, clone).flatMap((owner) =>
    (["tokens", "usd"] as const).flatMap((key) => {
      const [value, { of }] = [(owner ?? swarm).limits[key], MEASURES[key]];
      return value ? [{ owner, key, value, of, left: value - of(owner?.subtreeSpent ?? swarm.spent) }] : [];
    }),
  );
}

export function balanceOf(swarm: SwarmState, account: Account): Balance {
  const { owner, key, of } = account;
  if (!owner) return { ...account, reserved: swarm.reserved.total[key], costliest: swarm.reserved.costliest[key] };
  let [reserved, costliest] = [0, 0];
  for (const { most, allowance } of reservationsUnder(swarm, owner)) {
    reserved += of(most);
    costliest = Math.max(costliest, of(allowance?.each ?? most));
  }
  return { ...account, reserved, costliest };
}

/** How many clones can be making requests under an owner, or with null in the swarm. */
export function clonesUnder(swarm: SwarmState, owner: CloneState | null): number {
  return Math.max(1, Math.min(owner ? subtree(swarm, owner).length : swarm.unfinished, swarm.limits.parallel));
}

export function reservationsUnder(swarm: SwarmState, owner: CloneState): Reservation[] {
  return subtree(swarm, owner).flatMap(({ reservations }) => reservations);
}

export function timersAbove(swarm: SwarmState, clone: CloneState | null, nowMs: number) {
  const swarmMs = workedMs(swarm, nowMs);
  const timers = [];
  for (const owner of ownersAbove(swarm, clone)) {
    const value = (owner ?? swarm).limits.timeMs;
    if (value) timers.push({ owner, key: "timeMs", value, left: value - (owner ? workedMs(owner, swarmMs) : swarmMs) });
  }
  return timers;
}

/** The clone's limit on steps, the last step that it allows, and the first after which it is low. */
export function stepLimitOf(swarm: SwarmState, clone: CloneState) {
  const { value, owner } = nearestLimit(swarm, clone, "steps");
  const last = value + clone.stepsForgiven;
  return { value, owner, last, firstLow: last - Math.min(LOW.steps, Math.ceil(value * LOW.share)) };
}

/** Whoever may set a limit on this clone: the swarm, as null, and then the clone and those above it. */
function ownersAbove(swarm: SwarmState, clone: CloneState | null): (CloneState | null)[] {
  return clone ? [null, ...lineage(swarm, clone)] : [null];
}
