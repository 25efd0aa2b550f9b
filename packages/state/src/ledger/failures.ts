import { hasRivalLeft } from "./races.ts";
import { type CloneState, lineage, type SwarmState } from "./state.ts";

/**
 * Whether a clone has failed, and that matters. It does not if the clone, or one above it, is optional, is no longer in
 * the goal, has a rival that has won or still may, or has succeeded all the same.
 */
export function isRealFailure(swarm: SwarmState, clone: CloneState): boolean {
  const excuses = (each: CloneState) =>
    each.spec.optional || each.spec.removed || each.outcome?.status === "succeeded" || hasRivalLeft(swarm, each);
  return clone.outcome?.status === "failed" && !lineage(swarm, clone).some(excuses);
}

export function realFailures(swarm: SwarmState): CloneState[] {
  return [...swarm.clones.values()].filter((clone) => isRealFailure(swarm, clone));
}
