import { resolve } from "node:path";
import { RoslinError } from "@roslin/base";
import { leadsOutOf, readTextFile, realPathOf } from "@roslin/system";
import { globSync } from "tinyglobby";
import type * as z from "zod";
import type { expansion } from "./keys.ts";

/** The items that `each` or `count` makes a clone for, or null for a single clone. `workspace` gives its folder. */
export function itemsOf({ each, count }: z.output<typeof expansion>, workspace: () => string): string[] | null {
  if (each && count) throw new RoslinError("bad_input", 'Use "each" or "count", not both.');
  if (count) return Array.from({ length: count }, (_, at) => String(at + 1));
  if (!each) return null;
  const { items, glob, lines } = each;
  if ([items, glob, lines].filter((source) => source !== undefined).length !== 1) {
    throw new RoslinError("bad_input", '"each" takes exactly one of a list, {glob: PATTERN} or {lines: FILE}.');
  }
  if (glob !== undefined) {
    const paths = globSync(glob, { cwd: workspace(), onlyFiles: false, expandDirectories: false });
    const found = paths.map((path) => path.replace(/\/$/, "")).sort();
    return atLeastOne(found, `"${glob}" matches nothing in the workspace, ${workspace()}. Check both.`);
  }
  if (lines !== undefined) {
    const file = resolve(workspace(), lines);
    // A clone may have made it a link, to get one of the user's other files into a prompt.
    if (leadsOutOf(workspace(), file))
      throw new RoslinError(
        "bad_input",
        `${file} leads out of the workspace, to ${realPathOf(file)}. If you mean that file, name it.`,
      );
    const found = readTextFile(file).split("\n");
    return atLeastOne(found.map((line) => line.trim()).filter(Boolean), `${file} is empty. Put one item on each line.`);
  }
  return atLeastOne(items ?? [], 'The list is empty. Add an item, or remove "each".');
}

function atLeastOne(items: string[], otherwise: string): string[] {
  if (items.length === 0) throw new RoslinError("bad_input", otherwise);
  return items;
}
