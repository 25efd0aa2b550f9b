import { createHash } from "node:crypto";
import { mapStrings } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import {
  type CloneSpec,
  canonicalText,
  fillSlots,
  type Item,
  itemOf,
  memberName,
  type SwarmSpec,
} from "@roslin/protocol";
import { applyToLedger, findMembers, itemsIn, pipelinesOf, type SwarmState } from "@roslin/state";
import { keyFor } from "@roslin/system";
import { isUnreadable } from "./ledger.ts";

// What `only_new` knows of a goal's earlier runs: a hash for each item that has succeeded in all its stages. A swarm that
// uses it saves its hashes when it comes to rest, apart from its own blobs, so they outlast `rm`.

/** Another swarm of the same name, with its state if the supervisor has that in memory. */
export interface Namesake {
  key: string;
  state: SwarmState | null;
}

export function usesOnlyNew({ groups = [] }: SwarmSpec): boolean {
  return groups.some(({ onlyNew }) => onlyNew);
}

export async function saveDone({ blobs }: Bus, swarm: SwarmState): Promise<void> {
  if (usesOnlyNew(swarm.spec)) await blobs.put(folderOf(swarm.spec), swarm.key, Buffer.from(doneIn(swarm).join("\n")));
}

/** The hashes of all that this goal has done in this project. */
export async function loadDone(bus: Bus, spec: SwarmSpec, namesakes: Namesake[]): Promise<Set<string>> {
  const folder = folderOf(spec);
  const saved = new Set(await bus.blobs.names(folder));
  const done = new Set<string>();
  for (const { key, state: loaded } of namesakes) {
    const state = loaded ?? (saved.has(key) ? null : await readLedger(bus, key));
    if (state && folderOf(state.spec) === folder) for (const hash of doneIn(state)) done.add(hash);
  }
  for (const key of saved) {
    const text = Buffer.from(await bus.blobs.get(folder, key)).toString();
    for (const hash of text.split("\n")) done.add(hash);
  }
  return done;
}

/** The goal without the members that are done. A swarm that is being revised keeps those that it has. */
export function withoutDone(spec: SwarmSpec, done: Set<string>, swarm: SwarmState | null): SwarmSpec {
  const dropped = new Set<string>();
  const groups = spec.groups?.map((group) => {
    if (!group.onlyNew || group.patterns) return group;
    const own = spec.clones.filter(({ member }) => member?.group === group.name);
    const members = [...new Map(own.map((clone) => [memberName(clone), clone])).values()];
    const known = swarm
      ? findMembers(
          swarm,
          group.name,
          members.flatMap((clone) => itemOf(clone) ?? []),
        )
      : [];
    const old = members.filter((clone, at) => known[at] === undefined && done.has(hashOf(clone, spec)));
    for (const clone of old) dropped.add(memberName(clone));
    return { ...group, leftOut: old.length };
  });
  const names = new Set(spec.clones.flatMap((clone) => (dropped.has(memberName(clone)) ? clone.name : [])));
  const clones = spec.clones
    .filter(({ name }) => !names.has(name))
    .map((clone) => ({ ...clone, after: clone.after.filter((name) => !names.has(name)) }));
  return { ...spec, clones, groups };
}

/** The items that are not done, of a list that has been read while the swarm runs. */
export function newItems(swarm: SwarmState, group: string, items: Item[], done: Set<string>): Item[] {
  const [pattern] = swarm.groups.get(group)?.spec.patterns ?? [];
  if (!pattern || done.size === 0) return items;
  const known = findMembers(swarm, group, items);
  return items.filter((item, at) => {
    const filled = mapStrings({ goals: pattern.goals, commands: pattern.commands }, (text) => fillSlots(text, item));
    const hash = hashOf({ ...pattern, ...filled, item: item.text, member: { group, isRow: item.isRow } }, swarm.spec);
    return known[at] !== undefined || !done.has(hash);
  });
}

function doneIn(swarm: SwarmState): string[] {
  return pipelinesOf(swarm)
    .flatMap(itemsIn)
    .filter((stages) => stages.every((clones) => clones.some(({ outcome }) => outcome?.status === "succeeded")))
    .flatMap((stages) => stages.flat().slice(0, 1))
    .flatMap(({ parent, spec }) => (parent === null ? hashOf(spec, swarm.spec) : []));
}

/** An item is new again if it has changed, or if what any stage asks of it has. These hashes are stored. */
function hashOf(clone: CloneSpec, { groups = [] }: SwarmSpec): string {
  const askedOf = ({ goals, commands, check, result }: CloneSpec) => [goals, commands, check, result];
  const stagesAfter = (name: string | undefined): unknown[] =>
    groups.flatMap(({ name: own, follows, patterns = [] }) =>
      follows === name ? [own, patterns.slice(0, 1).map(askedOf), stagesAfter(own)] : [],
    );
  const group = clone.member?.group;
  const work = [group, canonicalText(itemOf(clone) ?? { text: "" }), askedOf(clone), stagesAfter(group)];
  return createHash("sha256").update(JSON.stringify(work)).digest("base64url").slice(0, 22);
}

function folderOf({ name, project }: SwarmSpec): string {
  return `done-${keyFor(JSON.stringify([name, project?.machine, project?.folder]))}`;
}

/** Of a damaged ledger, the part that can be read still counts. */
async function readLedger(bus: Bus, key: string): Promise<SwarmState | null> {
  let state: SwarmState | null = null;
  try {
    for await (const record of bus.ledger(key).read()) state = applyToLedger(state, record);
  } catch (error) {
    if (!isUnreadable(error)) throw error;
  }
  return state;
}
