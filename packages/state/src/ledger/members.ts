import { mapStrings } from "@roslin/base";
import {
  type CloneSpec,
  fillSlots,
  type Item,
  itemOf,
  type LedgerEvent,
  type Membership,
  memberName,
  privateNamespace,
} from "@roslin/protocol";
import { amended, clonesOfGroup, findMembers, nameAllocator, removal } from "./amendments.ts";
import { addTopLevel, amend, arrange, beginRound } from "./clones.ts";
import { listersFedBy } from "./dependencies.ts";
import { followersOf, indexGroups } from "./groups.ts";
import { type CloneState, cloneOf, type Group, namesOf, type SwarmState } from "./state.ts";

// The ledger's fold for the members that are made from patterns: those of a list that is read while the swarm runs, and
// those of a stage. They follow from the goal and the lists, so the ledger does not store them.

/** What one member is made for. */
interface Entry {
  name: string;
  item: Item;
  after: string[];
  stage?: Membership["stage"];
  input?: Membership["input"];
}

export function applyListing(swarm: SwarmState, listing: Extract<LedgerEvent, { type: "listed" }>): void {
  const { group: name, items, leftOut } = listing;
  Object.assign(swarm.groups.get(name) ?? {}, { items });
  const groups = swarm.spec.groups?.map((group) => (group.name === name ? { ...group, leftOut } : group));
  swarm.spec = { ...swarm.spec, groups };
  updateMembers(swarm);
}

/** Adds, changes and removes members until each group matches its list, or the stage before it. */
export function updateMembers(swarm: SwarmState): void {
  indexGroups(swarm);
  for (const { name } of swarm.spec.groups ?? []) {
    const group = swarm.groups.get(name);
    const entries =
      group?.spec.patterns && (group.items ? listEntries(swarm, name, group.items) : stageEntries(swarm, group));
    if (!entries) continue;
    const specs = entries.flatMap((entry) => specsOf(swarm, group, entry));
    const names = new Set(specs.map((spec) => spec.name));
    const dropped = clonesOfGroup(swarm, name).filter(({ spec }) => !names.has(spec.name));
    for (const change of dropped.flatMap(removal)) amend(swarm, change);
    for (const spec of specs) if (swarm.clones.has(spec.name)) update(swarm, spec);
    addTopLevel(
      swarm,
      specs.filter((spec) => !swarm.clones.has(spec.name)),
    );
    arrange(swarm, [...names]);
    indexGroups(swarm);
  }
}

/** Hands a success on to the item's next stages, and to the lists that are read from its result. */
export function passOn(swarm: SwarmState, clone: CloneState): void {
  const previous = swarm.groups.get(clone.spec.member?.group ?? "")?.members.get(memberName(clone.spec)) ?? [];
  for (const { group, clones } of followersOf(swarm, clone)) {
    const entry = stageEntry(memberName(clones[0]?.spec ?? clone.spec), previous);
    // A clone that the user has stopped stays stopped.
    const isStopped = clones.every(({ outcome }) => outcome?.status === "stopped");
    for (const spec of specsOf(swarm, group, entry)) update(swarm, spec, !isStopped);
  }
  for (const lister of listersFedBy(swarm, clone)) {
    const isOutdated = lister.outcome ? lister.outcome.status !== "stopped" : lister.begun === lister.round;
    if (isOutdated) beginRound(swarm, lister, "retry");
  }
}

function listEntries(swarm: SwarmState, group: string, items: Item[]): Entry[] {
  const [known, newName] = [findMembers(swarm, group, items), nameAllocator(swarm, group)];
  return items.map((item, at) => ({ name: known[at] ?? newName(), item, after: [group] }));
}

/** Null for a group that is no stage. A member has the number of the one that it follows, if that is free. */
function stageEntries(swarm: SwarmState, { spec: { name, follows } }: Group): Entry[] | null {
  if (follows === undefined) return null;
  const known = new Map(clonesOfGroup(swarm, name).map(({ spec }) => [spec.member?.stage?.previous, memberName(spec)]));
  const newName = nameAllocator(swarm, name);
  return [...(swarm.groups.get(follows)?.members ?? [])].map(([previous, clones]) =>
    stageEntry(known.get(previous) ?? newName(name + previous.slice(follows.length)), clones),
  );
}

function stageEntry(name: string, previous: CloneState[]): Entry {
  const { spec } = previous[0] as CloneState;
  const winner = previous.find(({ outcome }) => outcome?.status === "succeeded");
  return {
    name,
    item: itemOf(spec) ?? { text: "" },
    after: namesOf(previous),
    stage: { previous: memberName(spec), first: spec.member?.stage?.first ?? memberName(spec) },
    input: winner && { result: winner.outcome?.result ?? "", round: winner.round },
  };
}

/** A clone that exists keeps its model and its sandbox, and its input until there is a newer one. */
function specsOf(swarm: SwarmState, { spec: group }: Group, entry: Entry): CloneSpec[] {
  const { text, ...row } = entry.item;
  return (group.patterns ?? []).map((pattern, at) => {
    const name = pattern.race === null ? entry.name : `${entry.name}-${at + 1}`;
    const { model, sandbox, member } = swarm.clones.get(name)?.spec ?? pattern;
    const input = entry.input ?? member?.input;
    const { goals, role, attributes, constraints, commands, memory } = pattern;
    const own = privateNamespace(swarm.spec.name, group.name, row.key ?? text);
    return {
      ...pattern,
      ...mapStrings({ goals, role, attributes, constraints, commands }, (each) =>
        fillSlots(each, entry.item, input?.result),
      ),
      name,
      race: pattern.race && entry.name,
      after: [...entry.after, ...pattern.after],
      item: text,
      member: { group: group.name, ...row, stage: entry.stage, input },
      memory: memory?.isPrivate ? { ...memory, own } : memory,
      model,
      sandbox: sandbox === pattern.sandbox ? sandbox : { ...sandbox, network: pattern.sandbox.network },
    };
  });
}

function update(swarm: SwarmState, spec: CloneSpec, mayReopen = true): void {
  const clone = cloneOf(swarm, spec.name);
  const hasWorkToDrop = mayReopen && (clone.epoch > 0 || clone.outcome !== null);
  for (const { isNewWork } of amended(clone, spec)) amend(swarm, { spec, isNewWork: isNewWork && hasWorkToDrop });
}
