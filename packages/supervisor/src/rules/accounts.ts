import { grouped } from "@roslin/base";
import type { Limits, Spending } from "@roslin/protocol";
import { type CloneState, lineage, nearestLimit, type SwarmState, subtree, workedMs } from "@roslin/state";

// What is left of each limit above a clone.

export const MEASURES = {
  tokens: {
    of: ({ tokens }: Spending) => tokens.input + tokens.output,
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
export type Balance = Account & { reserved: number; dearest: number };

export function accountsAbove(swarm: SwarmState, clone: CloneState): Account[] {
  return ownersAbove(swarm, clone).flatMap(({ owner, limits }) =>
    (["tokens", "usd"] as const).flatMap((key) => {
      const [value, { of }] = [limits[key], MEASURES[key]];
      return value ? [{ owner, key, value, of, left: value - of(owner?.subtreeSpent ?? swarm.spent) }] : [];
    }),
  );
}

export function balanceOf(swarm: SwarmState, account: Account): Balance {
  const isUnder = within(swarm, account.owner);
  let [reserved, dearest] = [0, 0];
  for (const { clone, most, allowance } of swarm.reservations.values()) {
    if (!isUnder(clone)) continue;
    reserved += account.of(most);
    dearest = Math.max(dearest, account.of(allowance?.each ?? most));
  }
  return { ...account, reserved, dearest };
}

/** Tells by its name whether a clone is `owner` or below it. Null is the swarm. */
export function within(swarm: SwarmState, owner: CloneState | null): (name: string) => boolean {
  const names = owner && new Set(subtree(swarm, owner).map(({ spec }) => spec.name));
  return (name) => names?.has(name) ?? true;
}

export function timersAbove(swarm: SwarmState, clone: CloneState | null, nowMs: number) {
  const swarmMs = workedMs(swarm, nowMs);
  return ownersAbove(swarm, clone).flatMap(({ owner, limits: { timeMs: value } }) =>
    value ? [{ owner, key: "timeMs", value, left: value - (owner ? workedMs(owner, swarmMs) : swarmMs) }] : [],
  );
}

/** The clone's limit on steps, the last step that it allows, and the first after which it is low. */
export function stepLimitOf(swarm: SwarmState, clone: CloneState) {
  const { value, owner } = nearestLimit(swarm, clone, "steps");
  const last = value + clone.stepsForgiven;
  return { value, owner, last, firstLow: last - Math.min(LOW.steps, Math.ceil(value * LOW.share)) };
}

function ownersAbove(
  swarm: SwarmState,
  clone: CloneState | null,
): { owner: CloneState | null; limits: Partial<Limits> }[] {
  return [null, ...(clone ? lineage(swarm, clone) : [])].map((owner) => ({ owner, limits: (owner ?? swarm).limits }));
}
