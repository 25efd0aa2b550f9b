import { RoslinError } from "@roslin/base";
import type { CloneRef } from "@roslin/protocol";
import { type CloneState, cloneOf, type SwarmState } from "@roslin/state";

export function refOf(swarm: SwarmState, clone: CloneState): CloneRef {
  return { key: swarm.key, clone: clone.spec.name, epoch: clone.epoch };
}

/**
 * The clone that `ref` names, if that is its current incarnation. A process that was frozen and replaced must not act.
 */
export function requireCurrent(swarm: SwarmState, { clone: name, epoch }: CloneRef): CloneState {
  const clone = cloneOf(swarm, name);
  if (clone.epoch === epoch && clone.placement?.round === clone.round && !clone.outcome) return clone;
  throw new RoslinError("fenced", `This process no longer runs ${name}.`);
}
