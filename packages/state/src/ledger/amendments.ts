import { type Amendment, type CloneSpec, canonicalText, type Item, itemOf, memberName } from "@roslin/protocol";
import type { CloneState, SwarmState } from "./state.ts";

// How a changed goal or list is compared with the clones that a swarm has.

/** A change to any of these makes what a clone has planned, or achieved, out of date. */
function workOf(spec: CloneSpec): string {
  const { goals, check, result, commands, setup, role, constraints, instructions, skills, attributes } = spec;
  const item = itemOf(spec);
  // The output of commands is kept whole only if it feeds a list.
  const lists = [item && canonicalText(item), spec.member?.input, spec.lists, commands.length > 0 && !spec.feeds];
  const prompt = [role, constraints, instructions, skills, attributes, spec.personality];
  return JSON.stringify([goals, check, result, commands, setup, prompt, lists]);
}

/** What it takes to give a clone this spec: nothing, or one amendment. */
export function amended({ spec: before, outcome }: CloneState, spec: CloneSpec): Amendment[] {
  const differs = (key: keyof CloneSpec) => JSON.stringify(before[key]) !== JSON.stringify(spec[key]);
  const keys = Object.keys({ ...before, ...spec }) as (keyof CloneSpec)[];
  if (!keys.some(differs)) return [];
  const isBack = before.removed === true && !spec.removed && outcome?.status !== "succeeded";
  return [{ spec, isNewWork: isBack || workOf(before) !== workOf(spec) }];
}

export function removal(clone: CloneState): Amendment[] {
  return amended(clone, { ...clone.spec, optional: true, removed: true });
}

/** Every top-level clone that a group has ever had. */
export function clonesOfGroup(swarm: SwarmState, group: string): CloneState[] {
  return [...swarm.clones.values()].filter(({ spec, parent }) => parent === null && spec.member?.group === group);
}

/** The member that each item already has, if any. An item is known by its key, or else by its value. */
export function findMembers(swarm: SwarmState, group: string, items: Item[]): (string | undefined)[] {
  const known = new Map(clonesOfGroup(swarm, group).map(({ spec }) => [memberName(spec), spec]));
  const found: (string | undefined)[] = items.map(() => undefined);
  for (const identify of [({ key }: Item) => key, canonicalText]) {
    // Equal items take their members in order, and those that were removed last.
    const specs = [...known.values()].sort((a, b) => Number(a.removed ?? false) - Number(b.removed ?? false));
    const names = new Map<string | undefined, string[]>();
    for (const spec of specs.reverse()) {
      const id = identify(itemOf(spec) ?? { text: "" });
      const equal = names.get(id) ?? [];
      equal.push(memberName(spec));
      if (id !== undefined) names.set(id, equal);
    }
    for (const [at, item] of items.entries()) {
      if (found[at] !== undefined || names.size === 0) continue;
      found[at] = names.get(identify(item))?.pop();
      known.delete(found[at] ?? "");
    }
  }
  return found;
}

/** Gives out the names of a group's new members. No name is ever given twice, so none inherits a conversation. */
export function nameAllocator(swarm: SwarmState, group: string): (wanted?: string) => string {
  // Names become folders, and some file systems cannot tell "A" from "a".
  const taken = new Set([...swarm.clones.keys(), ...swarm.races.keys()].map((name) => name.toLowerCase()));
  const numbers = clonesOfGroup(swarm, group).map(({ spec }) => Number(memberName(spec).slice(group.length + 1)));
  let last = numbers.reduce((a, b) => Math.max(a, b), 0);
  return (wanted) => {
    let name = wanted ?? `${group}-${++last}`;
    while (taken.has(name.toLowerCase())) name = `${group}-${++last}`;
    taken.add(name.toLowerCase());
    return name;
  };
}
