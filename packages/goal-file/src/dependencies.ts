import { suggest } from "@roslin/base";
import { type CloneSpec, LEAD } from "@roslin/protocol";
import type { Reporter } from "./shapes.ts";

/** The clones that one key under `clones` makes. */
export type Groups = Map<string, CloneSpec[]>;

/** Turns each name in `after` into the clones that it stands for, and reports those that could never start. */
export function resolveDependencies(groups: Groups, reporter: Reporter): void {
  const groupOf = new Map<string, string>();
  for (const [group, clones] of groups)
    for (const name of [group, ...clones.map((clone) => clone.name)]) groupOf.set(name, group);

  const needs = new Map<string, Set<string>>();
  for (const [group, clones] of groups) {
    const needed = new Set<string>();
    needs.set(group, needed);
    for (const clone of clones) {
      const expanded = clone.after.flatMap((name, at) => {
        const found = groupOf.get(name);
        if (found === undefined) reporter.error(["clones", group, "after", at], unknown(name, groups));
        else needed.add(found);
        return groups.get(name)?.map((member) => member.name) ?? [name];
      });
      clone.after = [...new Set(expanded)];
    }
  }

  const cycle = findCycle(needs);
  if (cycle?.[0] !== undefined) {
    const message = `These wait for each other, so none could start: ${cycle.join(" → ")}. Remove one "after".`;
    reporter.error(["clones", cycle[0], "after"], message);
  }
}

function unknown(name: string, groups: Groups): string {
  if (name === LEAD) return "No clone can start after the lead, which starts when all the others have ended.";
  return `No clone is named "${name}". ${suggest(name, [...groups.keys()])}`;
}

/** Depth first, with an explicit stack, because a chain may be thousands long. */
function findCycle(needs: Map<string, Set<string>>): string[] | undefined {
  const state = new Map<string, "open" | "done">();
  for (const start of needs.keys()) {
    const trail: { name: string; left: string[] }[] = [];
    const enter = (name: string) => {
      state.set(name, "open");
      trail.push({ name, left: [...(needs.get(name) ?? [])] });
    };
    if (!state.has(start)) enter(start);
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const next = top.left.pop();
      if (next === undefined) {
        state.set(top.name, "done");
        trail.pop();
      } else if (state.get(next) === "open") {
        const names = trail.map((step) => step.name);
        return [...names.slice(names.indexOf(next)), next];
      } else if (!state.has(next)) {
        enter(next);
      }
    }
  }
  return undefined;
}
