import { groupBy } from "@roslin/base";
import { type GroupSpec, memberName } from "@roslin/protocol";
import { type CloneState, type Group, type SwarmState, topLevel } from "./state.ts";

// A swarm's index of its groups. It answers in constant time what would otherwise take a pass over a whole list.

/** Makes the index afresh, after a record that has changed which members there are. */
export function indexGroups(swarm: SwarmState): void {
  const before = swarm.groups;
  swarm.groups = new Map();
  for (const spec of swarm.spec.groups ?? []) {
    const items = spec.patterns && !spec.follows ? before.get(spec.name)?.items : null;
    swarm.groups.set(spec.name, { ...newGroup(spec), items: items ?? null });
  }
  const children = [...swarm.clones.values()].filter(({ parent }) => parent !== null);
  for (const clone of [...topLevel(swarm), ...children]) joinGroup(swarm, clone);
}

export function joinGroup(swarm: SwarmState, clone: CloneState): void {
  const { member, removed } = clone.spec;
  clone.position = 0;
  if (!member || removed) return;
  const group = swarm.groups.get(member.group) ?? newGroup({ name: member.group });
  swarm.groups.set(member.group, group);
  const name = memberName(clone.spec);
  group.members.set(name, [...(group.members.get(name) ?? []), clone]);
  // A sample is of the goal's own lists, and not of those that a model makes.
  if (clone.parent === null) clone.position = group.members.size - 1;
  if (member.stage) group.followers.set(member.stage.previous, name);
  countInGroup(swarm, clone);
}

/** Must be called whenever a clone gets or loses its outcome. */
export function countInGroup(swarm: SwarmState, { spec }: CloneState): void {
  const name = memberName(spec);
  const group = swarm.groups.get(spec.member?.group ?? "");
  const statuses = group?.members.get(name)?.map(({ outcome }) => outcome?.status);
  if (!group || !statuses) return;
  const isUnfinished = statuses.includes(undefined);
  group.unfinished[isUnfinished ? "add" : "delete"](name);
  group.failed[isUnfinished || statuses.includes("succeeded") ? "delete" : "add"](name);
}

/** The group and the stages before it, from the first. */
export function stagesUpTo(swarm: SwarmState, name: string | undefined): Group[] {
  const group = swarm.groups.get(name ?? "");
  return group ? [...stagesUpTo(swarm, group.spec.follows), group] : [];
}

/** Each list, as its first group and then all its later stages. */
export function pipelinesOf(swarm: SwarmState): Group[][] {
  return [...groupBy(swarm.groups.values(), ({ spec }) => stagesUpTo(swarm, spec.name)[0]).values()];
}

/** For each item of a pipeline, the clones that it has in each stage. */
export function itemsIn(pipeline: Group[]): CloneState[][][] {
  const items = new Map([...(pipeline[0]?.members.keys() ?? [])].map((name) => [name, [] as CloneState[][]]));
  for (const { members } of pipeline)
    for (const [name, clones] of members) items.get(clones[0]?.spec.member?.stage?.first ?? name)?.push(clones);
  return [...items.values()];
}

/** The members that take this clone's item on, in the stages that directly follow its own. */
export function followersOf(swarm: SwarmState, { spec }: CloneState): { group: Group; clones: CloneState[] }[] {
  return (spec.member ? [...swarm.groups.values()] : []).flatMap((group) => {
    const clones = group.members.get(group.followers.get(memberName(spec)) ?? "");
    return clones ? { group, clones } : [];
  });
}

/** How far a swarm's lists have come. An item is done once it has ended in its last stage. */
export interface ListProgress {
  items: number;
  done: number;
  failed: number;
  /** The same for members, of which an item has one in each stage. */
  members: number;
  membersDone: number;
}

export function listProgressOf(swarm: SwarmState): ListProgress {
  const progress = { items: 0, done: 0, failed: 0, members: 0, membersDone: 0 };
  for (const pipeline of pipelinesOf(swarm)) {
    const items = pipeline[0]?.members.size ?? 0;
    progress.items += items;
    progress.done += items - Math.max(...pipeline.map(({ unfinished }) => unfinished.size));
    progress.failed += Math.max(...pipeline.map(({ failed }) => failed.size));
    for (const { members, unfinished } of pipeline) {
      progress.members += members.size;
      progress.membersDone += members.size - unfinished.size;
    }
  }
  return progress;
}

function newGroup(spec: GroupSpec): Group {
  return { spec, items: null, members: new Map(), followers: new Map(), unfinished: new Set(), failed: new Set() };
}
