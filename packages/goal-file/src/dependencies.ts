import { suggest } from "@roslin/base";
import { type CloneSpec, LEAD } from "@roslin/protocol";
import type { List } from "./groups.ts";
import type { Reporter } from "./shapes.ts";

/** What each key under `clones` makes: its clones, or the patterns of a list that is read at run time. */
export type Entries = Map<string, { clones: CloneSpec[]; list?: List | null }>;

/** Sorts the names in `after` into clones and groups, and reports those that could never start. */
export function resolveDependencies(entries: Entries, listers: Map<string, CloneSpec>, reporter: Reporter): void {
  const entryOf = new Map<string, string>();
  for (const [entry, { clones, list }] of entries)
    for (const { name } of [{ name: entry }, ...(list?.source ? [] : clones)]) entryOf.set(name, entry);

  const needs = new Map<string, Set<string>>();
  for (const [entry, { clones, list }] of entries) {
    const needed = new Set(list?.follows ? [list.follows.name] : []);
    needs.set(entry, needed);
    for (const clone of [...clones, listers.get(entry) ?? []].flat()) {
      const groups = new Set(clone.after.filter((name) => entries.get(name)?.list));
      const expanded = clone.after.flatMap((name, at) => {
        const found = entryOf.get(name);
        if (found === undefined) reporter.error(["clones", entry, "after", at], unknown(name, entries));
        else needed.add(found);
        return groups.has(name) ? [] : (entries.get(name)?.clones.map((racer) => racer.name) ?? [name]);
      });
      clone.after = [...new Set(expanded)];
      if (groups.size > 0) clone.afterGroups = [...groups];
    }
  }

  const cycle = findCycle(needs);
  if (cycle?.[0] !== undefined) {
    const message = `These wait for each other, so none could start: ${cycle.join(" → ")}. Remove one "after".`;
    reporter.error(["clones", cycle[0], "after"], message);
  }
}

function unknown(name: string, entries: Entries): string {
  if (name === LEAD) return "No clone can start after the lead, which starts when all the others have ended.";
  return `No clone is named "${name}". ${suggest(name, [...entries.keys()])}`;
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
