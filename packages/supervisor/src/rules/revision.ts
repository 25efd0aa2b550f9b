import { listNames, RoslinError } from "@roslin/base";
import {
  type Amendment,
  clonesAndPatterns,
  isContainer,
  isolates,
  type LedgerEvent,
  type Revision,
  resourceLimits,
  type SandboxSpec,
  type SwarmSpec,
} from "@roslin/protocol";
import {
  activeTopLevel,
  amended,
  type CloneState,
  clonesOfGroup,
  isSandboxUp,
  leadOf,
  namesOf,
  removal,
  type SwarmState,
  subtree,
  topLevel,
} from "@roslin/state";
import { withKnownNames } from "./renaming.ts";

/** The records that move a swarm to a changed goal. They follow from the differences, so a second try adds none. */
export function revisions(swarm: SwarmState, target: CloneState | null, revision: Revision): LedgerEvent[] {
  if (revision.type === "file" && target)
    throw new RoslinError("bad_input", `A goal file is for a whole swarm. Name ${swarm.name}, and no clone.`);
  const revised = revision.type === "file" ? fromFile(swarm, revision.spec) : fromWords(swarm, target, revision);
  const changed = new Map(revised.clones.map((change) => [change.spec.name, change.spec]));
  // The predecessor that they were skipped for may now succeed. If it does not, they are skipped again.
  const wasSkipped = ({ outcome, begun, round }: CloneState) => outcome?.status === "skipped" && begun !== round;
  // The file of a list may have changed with the goal.
  const readsAgain = ({ spec }: CloneState) => revision.type === "file" && spec.lists !== undefined;
  const retries = topLevel(swarm)
    .filter(
      (clone) => !(changed.get(clone.spec.name) ?? clone.spec).removed && (wasSkipped(clone) || readsAgain(clone)),
    )
    .map(({ spec }): LedgerEvent => ({ type: "reopened", clone: spec.name, why: "retry" }));
  return [...retries, revised];
}

type Revised = Extract<LedgerEvent, { type: "revised" }>;

function fromWords(
  swarm: SwarmState,
  target: CloneState | null,
  { goal, check }: Extract<Revision, { type: "words" }>,
): Revised {
  if (goal.trim() === "") throw new RoslinError("bad_input", "The goal is empty. Say what is to be done.");
  const all = activeTopLevel(swarm);
  const clone = target ?? leadOf(swarm) ?? (all.length === 1 ? all[0] : undefined);
  if (!clone) {
    const fix = `Name the clone whose goal is to change, as ${swarm.name}/CLONE: ${listNames(namesOf(all))}.`;
    throw new RoslinError("bad_input", `${swarm.name} has no lead. ${fix}`);
  }
  if (clone.spec.lists || swarm.groups.get(clone.spec.member?.group ?? "")?.spec.patterns)
    throw new RoslinError(
      "bad_input",
      `${clone.spec.name} takes its goal from its list. Change the goal file, and use --file.`,
    );
  return { type: "revised", clones: amended(clone, { ...clone.spec, goals: [goal.trim()], check, commands: [] }) };
}

function fromFile(swarm: SwarmState, file: SwarmSpec): Revised {
  if (swarm.spec.workspace.mode === "shared" && clonesAndPatterns(file).some(({ race }) => race !== null))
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
  const clones = withKnownNames(swarm, file.clones);
  const changes = clones.flatMap((spec): Amendment[] => {
    const clone = known.get(spec.name.toLowerCase());
    if (!clone) return [{ spec, isNewWork: true }];
    if (
      clone.spec.name !== spec.name ||
      clone.parent !== null ||
      clone.spec.last !== spec.last ||
      clone.spec.race !== spec.race
    )
      throw new RoslinError("conflict", `${swarm.name} has another clone named ${clone.spec.name}. Rename the file's.`);
    requireAdaptable(swarm, clone, spec.sandbox);
    // Its sandbox exists already, and `resume --model` may have chosen its model.
    return amended(clone, { ...spec, sandbox: withNetwork(swarm, clone, spec.sandbox), model: clone.spec.model });
  });
  const { groups = [] } = file;
  for (const { name, patterns = [] } of groups) {
    for (const { sandbox } of patterns.slice(0, 1))
      for (const clone of clonesOfGroup(swarm, name)) requireAdaptable(swarm, clone, sandbox);
  }
  const kept = new Set(clones.map(({ name }) => name));
  // The fold decides which of the members that it makes are still wanted.
  const madeLater = new Set(groups.flatMap(({ name, patterns }) => (patterns ? name : [])));
  const removals = topLevel(swarm)
    .filter(({ spec }) => !kept.has(spec.name) && !spec.enlisted && !madeLater.has(spec.member?.group ?? ""))
    .flatMap(removal);
  const { approve, protect, tools, web, template, sandbox } = file.defaults;
  const enlisted = topLevel(swarm).filter(({ spec }) => spec.enlisted && !kept.has(spec.name));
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
    swarm: { models, limits, hasDefaultBudget, vars, defaults, origin, groups },
    order: clones.flatMap(({ name, member }) => (member ? name : [])),
  };
}

/** Throws unless the clone can keep its sandbox, and yet be held to these settings. */
function requireAdaptable(swarm: SwarmState, clone: CloneState, wants: SandboxSpec): void {
  const { name, sandbox } = clone.spec;
  withNetwork(swarm, clone, wants);
  const tightened = tightenedSetting(sandbox, wants);
  const fix = "Run the file afresh, or take that change back.";
  if (tightened)
    throw new RoslinError(
      "conflict",
      `${name} keeps its sandbox, so the new "${tightened}" cannot be enforced. ${fix}`,
    );
}

/** The clone's sandbox with the file's network. A sandbox gets its network when it starts, so none may be running. */
function withNetwork(swarm: SwarmState, clone: CloneState, { network }: SandboxSpec): SandboxSpec {
  const { name, sandbox } = clone.spec;
  const isRunning = subtree(swarm, clone).some(isSandboxUp);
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
