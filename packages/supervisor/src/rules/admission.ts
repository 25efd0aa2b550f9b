import {
  type Admission,
  addSpending,
  type CloneState,
  cloneOf,
  formatDuration,
  type Limits,
  lineage,
  NOTHING_SPENT,
  nearestLimit,
  type Pause,
  type Spending,
  type SwarmState,
  workedMs,
} from "@roslin/protocol";

const MEASURES = {
  tokens: {
    of: ({ tokens }: Spending) => tokens.input + tokens.output,
    format: (amount: number) => `${amount.toLocaleString("en-US")} tokens`,
  },
  usd: { of: ({ usd }: Spending) => usd ?? 0, format: (amount: number) => `$${Number(amount.toFixed(4))}` },
};

/** The swarm, or a clone that has limits of its own. */
interface Account {
  owner: CloneState | null;
  limits: Partial<Limits>;
  spent: Spending;
}

/**
 * Whether a clone may make a model request that could cost up to `most`. It has to fit every limit above the clone,
 * beside what is spent and what others have reserved. If only reservations are in the way, it waits for them.
 */
export function admit(swarm: SwarmState, clone: CloneState, step: number, most: Spending, nowMs: number): Admission {
  const steps = nearestLimit(swarm, clone, "steps");
  if (step > steps.value) {
    const reason = `${clone.spec.name} has used its ${steps.value} steps`;
    return { type: "refused", pause: { reason, limit: { key: "steps", ...steps } } };
  }
  const accounts: Account[] = [
    ...lineage(swarm, clone).map((owner) => ({ owner, limits: owner.limits, spent: owner.subtreeSpent })),
    { owner: null, limits: swarm.limits, spent: swarm.spent },
  ];
  let mustWait = false;
  for (const { owner, limits, spent } of accounts) {
    const late = overtime(swarm, owner, nowMs);
    if (late) return { type: "refused", pause: late };
    for (const key of ["tokens", "usd"] as const) {
      const value = limits[key];
      if (value === undefined || value === null) continue;
      const { of, format } = MEASURES[key];
      if (of(spent) + of(most) > value) {
        const reason = `the next request could cost ${format(of(most))}, and ${format(of(spent))} of the limit of ${format(value)} are used`;
        return {
          type: "refused",
          pause: { reason, limit: { key, owner: owner?.spec.name ?? null, value: Math.max(value, of(most)) } },
        };
      }
      mustWait ||= of(spent) + of(reservedUnder(swarm, owner)) + of(most) > value;
    }
  }
  return { type: mustWait ? "wait" : "granted" };
}

/** The pause that is due if the swarm, or the subtree of `owner`, has used up its time. */
export function overtime(swarm: SwarmState, owner: CloneState | null, nowMs: number): Pause | null {
  const value = (owner ?? swarm).limits.timeMs;
  if (!value || workedMs(swarm, nowMs) - (owner?.beganAtWorkedMs ?? 0) < value) return null;
  const limit = { key: "timeMs" as const, owner: owner?.spec.name ?? null, value };
  return { reason: `the time limit of ${formatDuration(value)} has been reached`, limit };
}

function reservedUnder(swarm: SwarmState, owner: CloneState | null): Spending {
  return [...swarm.reservations.values()]
    .filter(({ clone }) => owner === null || lineage(swarm, cloneOf(swarm, clone)).includes(owner))
    .reduce((sum, { most }) => addSpending(sum, most), NOTHING_SPENT);
}
