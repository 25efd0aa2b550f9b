import {
  type Brief,
  type CloneRef,
  type CloneState,
  lineage,
  nearestLimit,
  predecessors,
  type SandboxOrder,
  type SwarmState,
} from "@roslin/protocol";
import { spawnLimit } from "./rules/spawning.ts";

export function refOf(swarm: SwarmState, clone: CloneState): CloneRef {
  return { key: swarm.key, clone: clone.spec.name, epoch: clone.epoch };
}

export function briefOf(swarm: SwarmState, clone: CloneState): Brief {
  const limit = (key: keyof Brief["limits"]) => nearestLimit(swarm, clone, key).value;
  return {
    ...refOf(swarm, clone),
    swarm: swarm.name,
    round: clone.round,
    reopening: clone.reopening,
    resumes: swarm.resumes,
    spec: clone.spec,
    superior: clone.parent,
    predecessors: predecessors(swarm, clone).flatMap(({ spec, outcome }) =>
      outcome ? [{ name: spec.name, outcome }] : [],
    ),
    model: clone.spec.model ?? swarm.spec.model,
    models: Object.keys(swarm.spec.models),
    maySpawn: swarm.limits.clones > 0 && spawnLimit(swarm, clone) !== "depth",
    priced: [swarm, ...lineage(swarm, clone)].some(({ limits }) => limits.usd),
    limits: { attempts: limit("attempts"), checkTimeMs: limit("checkTimeMs"), commandTimeMs: limit("commandTimeMs") },
    runner: clone.sandbox.runner ?? "",
    sandbox: orderOf(swarm, clone),
  };
}

export function orderOf({ spec: { workspace, vars } }: SwarmState, { spec }: CloneState): SandboxOrder {
  const env = { ...vars, ...spec.sandbox.env, CLONE: spec.name, ...(spec.item !== null && { ITEM: spec.item }) };
  return { spec: spec.sandbox, workspace, env };
}
