import {
  type Assignment,
  hasUserDollarLimit,
  isBranchPerClone,
  itemVariables,
  type SandboxConfig,
} from "@roslin/protocol";
import {
  awaitsBaseCheck,
  type CloneState,
  isAlone,
  lineage,
  maySpawn,
  mergeQueueOf,
  nearestLimit,
  predecessorReports,
  type SwarmState,
} from "@roslin/state";
import { refOf } from "./fencing.ts";

export function assignmentOf(swarm: SwarmState, clone: CloneState): Assignment {
  const limit = <Key extends keyof Assignment["limits"]>(key: Key) => nearestLimit(swarm, clone, key).value;
  const predecessors = predecessorReports(swarm, clone);
  // With a branch for each, the files that a lister is to read are on its predecessor's.
  const hasOwnBase = clone.spec.lists && isBranchPerClone(swarm.spec.workspace);
  return {
    ...refOf(swarm, clone),
    swarm: swarm.name,
    round: clone.round,
    reopening: clone.reopening,
    revision: clone.revision,
    resumes: clone.resumes,
    spec: clone.spec,
    project: swarm.spec.project,
    superior: clone.parent,
    predecessors,
    model: clone.spec.model ?? swarm.spec.model,
    models: Object.keys(swarm.spec.models),
    maySpawn: maySpawn(swarm, clone),
    isAlone: isAlone(swarm, clone),
    debug: swarm.spec.debug,
    used: { steps: clone.steps, spent: clone.spent },
    effort: swarm.spec.effort,
    priced: hasUserDollarLimit(swarm.spec, swarm.limits) || lineage(swarm, clone).some(({ limits }) => limits.usd),
    limits: {
      attempts: limit("attempts"),
      repeats: limit("repeats"),
      checkTimeMs: limit("checkTimeMs"),
      commandTimeMs: limit("commandTimeMs"),
      toolTimeMs: limit("toolTimeMs"),
    },
    caller: swarm.caller,
    runner: clone.sandbox.runner ?? "",
    machine: clone.sandbox.machine ?? "",
    head: (hasOwnBase && predecessors.at(-1)?.outcome.snapshot) || mergeQueueOf(swarm, clone).head,
    // A lister runs no setup, which the check may need.
    checksBase: clone.parent === null && !clone.spec.lists && awaitsBaseCheck(swarm),
    sandbox: sandboxConfigOf(swarm, clone),
  };
}

export function sandboxConfigOf({ spec: { workspace, vars } }: SwarmState, { spec }: CloneState): SandboxConfig {
  const env = { ...vars, ...spec.sandbox.env, CLONE: spec.name };
  // A variable that the goal sets itself keeps its value.
  const ofItem = Object.entries(itemVariables(spec)).filter(([name]) => name === "ITEM" || !Object.hasOwn(env, name));
  // Extensions reach its files from outside the sandbox. What an overlay refuses, a plan has no model to repeat, and an
  // agent would not report.
  const { modules, functions, mcp } = spec.tools;
  const needsPlainCopy =
    Boolean(spec.agent) || [modules, functions, Object.keys(mcp), spec.commands].some(({ length }) => length > 0);
  return {
    spec: spec.sandbox,
    workspace,
    env,
    itemEnv: Object.fromEntries(ofItem),
    protect: spec.protect ?? [],
    skills: spec.skills,
    agent: spec.agent?.command,
    needsPlainCopy,
  };
}
