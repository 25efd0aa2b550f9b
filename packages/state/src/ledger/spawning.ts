import { type CloneState, cloneOf, lineage, type SwarmState } from "./state.ts";

/** How many generations of clones the `depth` limits, the swarm's and those of the clones above, allow below this one. */
export function levelsBelow(swarm: SwarmState, clone: CloneState): number {
  const deepest = lineage(swarm, clone).map(({ depth, limits }) => depth + (limits.depth ?? Infinity));
  return Math.max(0, Math.min(swarm.limits.depth, ...deepest) - clone.depth);
}

/** A true clone is offered the tools of the clone that it copies, or its requests would not begin with the same bytes. */
export function toolSource(swarm: SwarmState, clone: CloneState): CloneState {
  return clone.spec.inherits === null || clone.parent === null
    ? clone
    : toolSource(swarm, cloneOf(swarm, clone.parent));
}

/** Whether it is offered the `clone` tool. */
export function maySpawn(swarm: SwarmState, clone: CloneState): boolean {
  const isAllowed = !clone.spec.tools.without.includes("clone") && swarm.limits.clones > 0;
  return isAllowed && levelsBelow(swarm, toolSource(swarm, clone)) > 0;
}

/** Whether it is offered no way to reach another clone. A fork keeps the tools that its original had. */
export function isAlone(swarm: SwarmState, clone: CloneState): boolean {
  return !maySpawn(swarm, clone) && swarm.clones.size === 1 && swarm.spec.fork?.wasAlone !== false;
}
