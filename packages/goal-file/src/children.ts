import { suggest } from "@roslin/base";
import type { CloneSpec } from "@roslin/protocol";
import type { Entries } from "./dependencies.ts";
import type { Reporter } from "./shapes.ts";

/** Moves each clone that another's `commands` start into those commands, and out of `entries`. */
export function nestChildren(entries: Entries, leads: CloneSpec[], reporter: Reporter): void {
  const all = new Map(entries);
  const parents = new Map<string, string>();
  const isAbove = (name: string, other: string | undefined): boolean =>
    other !== undefined && (name === other || isAbove(name, parents.get(other)));

  for (const [group, { clones, list }] of [...all, ["", { clones: leads, list: undefined }] as const]) {
    const started: string[] = [];
    for (const [at, each] of (clones[0]?.commands ?? []).entries()) {
      if (typeof each === "string") continue;
      const refuse = (message: string) =>
        reporter.error([...(group ? ["clones", group] : []), "commands", at], message);
      const unstarted = each.action === "wait" && each.names.find((name) => !started.includes(name));
      if (unstarted) refuse(`No step before this one starts "${unstarted}". Add "- clone: ${unstarted}".`);
      if (each.action !== "clone") continue;

      const { name } = each.child;
      const [child, ...copies] = all.get(name)?.clones ?? [];
      started.push(name);
      if (!child) refuse(`No clone is named "${name}". ${suggest(name, [...all.keys()])}`);
      else if (
        clones.length > 1 ||
        list?.source ||
        all.get(name)?.list ||
        copies.length > 0 ||
        child.name !== name ||
        parents.has(name)
      )
        refuse('A clone is started once, so neither side can have "each", "count" or "race".');
      else if (isAbove(name, group)) refuse(`${name} would have to start itself. Remove this.`);
      else if (child.after.length > 0) refuse(`This starts ${name}, so it cannot have "after". Use a "wait" step.`);
      else {
        each.child = child;
        parents.set(name, group);
        entries.delete(name);
      }
    }
  }
}
