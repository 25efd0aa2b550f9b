import { listNames, RoslinError } from "@roslin/base";
import {
  CHILD_PLACEHOLDER,
  type CloneSpec,
  childMemory,
  childNames,
  goalOf,
  isName,
  NAME_RULE,
  plannedChildren,
  privateNamespace,
  type SpawnRequest,
  type SpawnResult,
  valueOfExpression,
} from "@roslin/protocol";
import {
  applyTemplate,
  type CloneState,
  levelsBelow,
  lineage,
  type SwarmState,
  subtree,
  underRulesOf,
} from "@roslin/state";

type Refusal = Extract<SpawnResult, { type: "refused" }>["why"];

/** How many more clones the limits allow below `parent`. */
export function roomUnder(swarm: SwarmState, parent: CloneState): number {
  const spawned = swarm.clones.size - swarm.spec.clones.length;
  const rooms = lineage(swarm, parent).map((owner) =>
    owner.limits.clones === undefined ? Infinity : owner.limits.clones - (subtree(swarm, owner).length - 1),
  );
  return Math.max(0, Math.min(swarm.limits.clones - spawned, ...rooms));
}

export function spawnRefusal(swarm: SwarmState, parent: CloneState, child: SpawnRequest): Refusal | null {
  if (levelsBelow(swarm, parent) === 0) return "depth";
  const room = roomUnder(swarm, parent);
  if (room === 0) return "clones";
  return (child.items?.length ?? 1) > room ? "too_long" : faultIn(swarm, child);
}

/** The one child that is asked for, or the children of a list. */
export function spawnedSpecs(swarm: SwarmState, parent: CloneState, child: SpawnRequest): CloneSpec[] {
  const names = childNames(child);
  const specs = child.items?.map(({ text, ...row }, at) => {
    const goal = child.goal.replace(CHILD_PLACEHOLDER, (_, field) => valueOfExpression(field, { text, ...row }));
    const spec = spawnedSpec(swarm, parent, { ...child, name: names[at] ?? "", goal });
    return { ...spec, item: text, member: { group: child.name, ...row } };
  });
  return specs ?? [spawnedSpec(swarm, parent, child)];
}

/**
 * A child that its superior's `commands` describe is made as they say, even if a model has taken over and asks for it.
 */
export function spawnedSpec(swarm: SwarmState, parent: CloneState, child: SpawnRequest): CloneSpec {
  const usual = childSpec(swarm, parent, child);
  const planned = plannedChildren(parent.spec).find((each) => each.name === child.name && goalOf(each) === child.goal);
  if (!planned) return usual.template ? applyTemplate(usual, usual.template, child) : usual;
  const { kind } = planned.sandbox.kind === "auto" ? usual.sandbox : planned.sandbox;
  return {
    ...underRulesOf(parent.spec, planned),
    base: usual.base,
    memory: planned.memory && usual.memory,
    sandbox: { ...planned.sandbox, kind },
  };
}

/** The spec of a top-level clone that a user adds. It starts from the goal file's defaults. */
export function addedSpec(swarm: SwarmState, clone: SpawnRequest): CloneSpec {
  const refuse = (message: string) => new RoslinError("bad_input", message);
  if (!isName(clone.name)) throw refuse(`A clone's name is ${NAME_RULE}.`);
  if (clone.goal.trim() === "") throw refuse("The goal is empty. Say what is to be done.");
  const fault = faultIn(swarm, clone);
  if (fault === "name_taken") {
    const fix = `Choose another name, or give it more work with \`roslin tell ${swarm.name}/${clone.name}\`.`;
    throw new RoslinError("conflict", `${swarm.name} has a clone named ${clone.name} already. ${fix}`);
  }
  if (fault) {
    const profiles = listNames(Object.keys(swarm.spec.models)) || "none";
    throw refuse(`The model has to be a profile under "models" in the swarm's goal file, which has: ${profiles}.`);
  }
  const { defaults } = swarm.spec;
  const { memory: usual, setup } = defaults;
  const memory = usual?.isPrivate ? { ...usual, own: privateNamespace(swarm.spec.name, clone.name, null) } : usual;
  return { ...childSpec(swarm, { spec: defaults }, clone), setup, memory, enlisted: true };
}

function faultIn(swarm: SwarmState, child: SpawnRequest): Refusal | null {
  // Names become folders, and some file systems cannot tell "A" from "a".
  const taken = new Set([...swarm.clones.keys(), ...swarm.groups.keys()].map((name) => name.toLowerCase()));
  if ([child.name, ...childNames(child)].some((name) => taken.has(name.toLowerCase()))) return "name_taken";
  return child.model && !Object.hasOwn(swarm.spec.models, child.model) ? "unknown_model" : null;
}

/** A child works under its superior's rules. It repeats the setup only in a copy of its own, and cannot publish the same ports. */
function childSpec(swarm: SwarmState, { spec }: Pick<CloneState, "spec">, child: SpawnRequest): CloneSpec {
  return {
    ...spec,
    name: child.name,
    goals: [child.goal],
    role: child.role || null,
    personality: child.personality ?? spec.personality,
    attributes: child.attributes ?? [],
    check: child.check?.trim() || null,
    model: (child.model ? swarm.spec.models[child.model] : undefined) ?? spec.model,
    memory: childMemory(spec.memory, child.name),
    inherits: child.inherits ?? null,
    sandbox: { ...spec.sandbox, ports: [] },
    base: child.base ?? null,
    setup: swarm.spec.workspace.mode === "isolated" ? spec.setup : [],
    commands: [],
    result: null,
    race: null,
    judge: undefined,
    after: [],
    last: false,
    isChat: false,
    enlisted: false,
    optional: false,
    item: null,
    member: undefined,
    afterGroups: undefined,
    feeds: undefined,
    limits: {},
  };
}
