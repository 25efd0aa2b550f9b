import { type CloneSpec, type Item, itemOf, memberName } from "@roslin/protocol";
import { findMembers, nameAllocator, type SwarmState } from "@roslin/state";

/** A file numbers its items by their places. This gives each the name that it has in the swarm, or else a new one. */
export function withKnownNames(swarm: SwarmState, clones: CloneSpec[]): CloneSpec[] {
  const groups = new Map<string, Map<string, Item>>();
  for (const spec of clones) {
    const [group, item] = [spec.member?.group, itemOf(spec)];
    if (group && item) groups.set(group, (groups.get(group) ?? new Map()).set(memberName(spec), item));
  }
  const renamed = new Map<string, string>();
  for (const [group, members] of groups) {
    const [known, newName] = [findMembers(swarm, group, [...members.values()]), nameAllocator(swarm, group)];
    for (const [at, name] of [...members.keys()].entries()) renamed.set(name, known[at] ?? newName());
  }
  for (const { name, race } of clones)
    if (race !== null && renamed.has(race)) renamed.set(name, renamed.get(race) + name.slice(race.length));
  const rename = (name: string) => renamed.get(name) ?? name;
  return clones.map((spec) => ({
    ...spec,
    name: rename(spec.name),
    race: spec.race && rename(spec.race),
    after: spec.after.map(rename),
  }));
}
