import { RoslinError } from "@roslin/base";
import { readLimits } from "@roslin/goal-file";
import type { Limits } from "@roslin/protocol";
import { cloneOf, type SwarmState } from "@roslin/state";

/** Throws unless `value` is above the limit that `owner` has set, or with null the swarm. `none` is above any. */
export function requireHigherLimit(state: SwarmState, owner: string | null, key: string, value: string): void {
  const { limits } = owner === null ? state : cloneOf(state, owner);
  for (const [name, wanted] of Object.entries(readLimits({ [key]: value }))) {
    if (wanted !== null && wanted <= (limits[name as keyof Limits] ?? 0))
      throw new RoslinError("bad_input", `${value} is not above the present limit on ${key}. Give a higher value.`);
  }
}
