import { RoslinError } from "@roslin/base";
import type { CloneRef } from "@roslin/protocol";
import { type CloneState, cloneOf, type SwarmState } from "@roslin/state";

export function refOf(swarm: SwarmState, clone: CloneState): CloneRef {
  return { key: swarm.key, clone: clone.spec.name, epoch: clone.epoch };
}

/** A process that was frozen, replaced and thawed must not be able to act. */
export function currentLife(swarm: SwarmState, { clone: name, epoch }: CloneRef): CloneState {
  const clone = cloneOf(swarm, name);
  if (clone.epoch === epoch && clone.placement?.round === clone.round && !clone.outcome) return clone;
  throw new RoslinError("fenced", `This process no longer runs ${name}.`);
}
