import { listNames, RoslinError } from "@roslin/base";
import {
  type Amendment,
  type CloneSpec,
  isContainer,
  isolates,
  type LedgerEvent,
  type Revision,
  resourceLimits,
  type SandboxSpec,
  type SwarmSpec,
  unsuccessful,
} from "@roslin/protocol";
import { activeTopLevel, type CloneState, leadOf, namesOf, type SwarmState, subtree, topLevel } from "@roslin/state";
import { ending } from "./endings.ts";

/** A change to any of these makes what a clone has planned, or achieved, out of date. */
const WORK = [
  "goals",
  "check",
  "result",
  "commands",
  "setup",
  "item",
  "role",
  "constraints",
  "instructions",
  "skills",
  "attributes",
  "personality",
] as const;

/** The records that move a swarm to a changed goal. They follow from the differences, so a second try adds none. */
export function revisions(swarm: SwarmState, target: CloneState | null, revision: Revision): LedgerEvent[] {
  if (revision.type === "file" && target)
    throw new RoslinError("bad_input", `A goal file is for a whole swarm. Name ${swarm.name}, and no clone.`);
  const revised = revision.type === "file" ? fromFile(swarm, revision.spec) : fromWords(swarm, target, revision);
  const removed = revision.type === "file" ? absentFrom(swarm, revision.spec) : [];
  const stops = removed.flatMap((clone) =>
    ending(swarm, clone, unsuccessful("stopped", "the goal file no longer has it")),
  );
  // The predecessor that they were skipped for may now succeed. If it does not, they are skipped again.
  const retries = topLevel(swarm)
    .filter((clone) => clone.outcome?.status === "skipped" && clone.epoch === 0 && !removed.includes(clone))
    .map(({ spec }): LedgerEvent => ({ type: "reopened", clone: spec.name, why: "retry" }));
  return [revised, ...stops, ...retries];
}

function fromWords(
  swarm: SwarmState,
  target: CloneState | null,
  { goal, check }: Extract<Revision, { type: "words" }>,
): LedgerEvent {
  if (goal.trim() === "") throw new RoslinError("bad_input", "The goal is empty. Say what is to be done.");
  const all = activeTopLevel(swarm);
  const clone = target ?? leadOf(swarm) ?? (all.length === 1 ? all[0] : undefined);
  if (!clone) {
    const fix = `Name the clone whose goal is to change, as ${swarm.name}/CLONE: ${listNames(namesOf(all))}.`;
    throw new RoslinError("bad_input", `${swarm.name} has no lead. ${fix}`);
  }
  return { type: "revised", clones: amended(clone, { ...clone.spec, goals: [goal.trim()], check, commands: [] }) };
}

function fromFile(swarm: SwarmState, file: SwarmSpec): LedgerEvent {
  if (swarm.spec.workspace.mode === "shared" && file.clones.some(({ race }) => race !== null))
    throw new RoslinError(
      "conflict",
      `A race needs isolated workspaces, and ${swarm.name} has a shared one. Run the file afresh.`,
    );
  if (swarm.spec.workspace.mode === "shared" && file.workspace.mode === "isolated")
    throw new RoslinError("conflict", `${swarm.name} has a shared workspace, and keeps it. Run the file afresh.`);
  for (const key of ["branch", "check"] as const) {
    if (file.workspace[key] !== swarm.spec.workspace[key])
      throw new RoslinError(
        "conflict",
        `${swarm.name} keeps the workspace's "${key}" that it began with. Run the file afresh.`,
      );
  }
  const known = new Map([...swarm.clones].map(([name, clone]) => [name.toLowerCase(), clone]));
  const changes = file.clones.flatMap((spec): Amendment[] => {
    const clone = known.get(spec.name.toLowerCase());
    if (!clone) return [{ spec, isNewWork: true }];
    if (
      clone.spec.name !== spec.name ||
      clone.parent !== null ||
      clone.spec.last !== spec.last ||
      clone.spec.race !== spec.race
    )
      throw new RoslinError("conflict", `${swarm.name} has another clone named ${clone.spec.name}. Rename the file's.`);
    const tightened = tightenedSetting(clone.spec.sandbox, spec.sandbox);
    if (tightened) {
      const fix = "Run the file afresh, or take that change back.";
      throw new RoslinError(
        "conflict",
        `${spec.name} keeps its sandbox, so the new "${tightened}" cannot be enforced. ${fix}`,
      );
    }
    // Its sandbox exists already, and `resume --model` may have chosen its model.
    return amended(clone, { ...spec, sandbox: withNetwork(swarm, clone, spec.sandbox), model: clone.spec.model });
  });
  const removals = absentFrom(swarm, file).flatMap((clone) =>
    amended(clone, { ...clone.spec, optional: true, removed: true }),
  );
  const { approve, protect, tools, web, template, sandbox } = file.defaults;
  const enlisted = topLevel(swarm).filter(
    ({ spec }) => spec.enlisted && !file.clones.some(({ name }) => name === spec.name),
  );
  const policies = enlisted.flatMap((clone) =>
    amended(clone, {
      ...clone.spec,
      approve,
      protect,
      tools,
      web,
      template,
      sandbox: withNetwork(swarm, clone, sandbox),
    }),
  );
  const { models, limits, hasDefaultBudget = false, vars, defaults, origin } = file;
  return {
    type: "revised",
    clones: [...changes, ...removals, ...policies],
    swarm: { models, limits, hasDefaultBudget, vars, defaults, origin },
  };
}

/** The clone's sandbox with the file's network. A sandbox gets its network when it starts, so none may be running. */
function withNetwork(swarm: SwarmState, clone: CloneState, { network }: SandboxSpec): SandboxSpec {
  const { name, sandbox } = clone.spec;
  const isRunning = subtree(swarm, clone).some(({ sandbox }) => !["none", "hibernated"].includes(sandbox.state));
  if (isRunning && JSON.stringify(network) !== JSON.stringify(sandbox.network)) {
    const fix = `Pause ${swarm.name} first, or stop it if its sandboxes are kept.`;
    throw new RoslinError("conflict", `${name}'s sandbox is running, so its "network" cannot change. ${fix}`);
  }
  return { ...sandbox, network };
}

function tightenedSetting(has: SandboxSpec, wants: SandboxSpec): string | undefined {
  if (isolates(wants.kind) && !isolates(has.kind)) return "kind";
  if (wants.kind !== "auto" && has.kind !== "auto" && isContainer(wants.kind) && !isContainer(has.kind)) return "kind";
  if (has.ports.some((port) => !wants.ports.some((other) => JSON.stringify(other) === JSON.stringify(port))))
    return "ports";
  const before = resourceLimits(has);
  return Object.entries(resourceLimits(wants)).find(([name, most]) => most < (before[name] ?? Infinity))?.[0];
}

function absentFrom(swarm: SwarmState, file: SwarmSpec): CloneState[] {
  const kept = new Set(file.clones.map(({ name }) => name));
  return topLevel(swarm).filter(({ spec }) => !kept.has(spec.name) && !spec.enlisted);
}

function amended({ spec: before }: CloneState, spec: CloneSpec): Amendment[] {
  const differs = (key: keyof CloneSpec) => JSON.stringify(before[key]) !== JSON.stringify(spec[key]);
  const keys = Object.keys({ ...before, ...spec }) as (keyof CloneSpec)[];
  return keys.some(differs)
    ? [{ spec, isNewWork: WORK.some(differs) || (before.removed === true && !spec.removed) }]
    : [];
}
