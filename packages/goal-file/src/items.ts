import { existsSync, statSync } from "node:fs";
import { isAbsolute, normalize, relative, resolve } from "node:path";
import { RoslinError } from "@roslin/base";
import { type Item, type ListShape, type ListSource, MAX_LIST_BYTES } from "@roslin/protocol";
import { isWithin, leadsOutOf, realPathOf } from "@roslin/system";
import { globSync } from "tinyglobby";
import type * as z from "zod";
import type { ReadContext } from "./context.ts";
import type { expansion } from "./keys.ts";
import { parseLines, parseRows } from "./lists/index.ts";
import { toItems } from "./lists/items.ts";
import { readNamedFile } from "./paths.ts";

export type Expansion = z.output<typeof expansion>;
/** Where a list comes from that is not known until the swarm runs. */
export type LaterSource =
  { type: "from"; clone: string } | { type: Exclude<ListSource["type"], "from">; path: string; initial?: string };

type Folders = Pick<ReadContext, "workspace" | "folder" | "store" | "guard">;

/** Throws unless `each` and `count` name one list between them. */
export function requireOneSource({ each, count }: Expansion): void {
  if (each && count) throw new RoslinError("bad_input", 'Use "each" or "count", not both.');
  const { items, glob, lines, rows, from } = each ?? {};
  if (each && [items, glob, lines, rows, from].filter((source) => source !== undefined).length !== 1) {
    const sources = "a list, {rows: FILE}, {lines: FILE}, {glob: PATTERN} or {from: CLONE}";
    throw new RoslinError("bad_input", `"each" takes exactly one of ${sources}.`);
  }
}

/** Null for a list that can be read at once. With `after`, other clones may yet change the files of the workspace. */
export function laterSourceOf({ each = {} }: Expansion, hasAfter: boolean, folders: Folders): LaterSource | null {
  const { from, glob, rows, lines } = each;
  if (from !== undefined) return { type: "from", clone: from };
  const typed = glob ?? rows ?? lines;
  if (typed === undefined || !hasAfter) return null;
  const type = glob !== undefined ? "glob" : rows !== undefined ? "rows" : "lines";
  const isRelative = !isAbsolute(typed) && !normalize(typed).startsWith("../");
  if (type === "glob" || folders.folder === null) return isRelative ? { type, path: typed } : null;
  const file = locate(typed, folders);
  if (!isWithin(file, folders.workspace())) return null;
  const exists = statSync(file, { throwIfNoEntry: false })?.isFile() && !leadsOutOf(folders.workspace(), file);
  const initial = exists ? folders.store(readNamedFile(file, folders.guard, MAX_LIST_BYTES)) : undefined;
  return { type, path: relative(folders.workspace(), file), initial };
}

/** The items of a list that is known at the start. */
export function itemsOf({ each = {}, count }: Expansion, shape: ListShape, folders: Folders): Item[] {
  const { items = [], glob, rows, lines } = each;
  const listed = (values: unknown[], name: string) =>
    toItems(
      values.map((value, at) => ({ value, place: `item ${at + 1}` })),
      shape,
      name,
    );
  if (count)
    return listed(
      Array.from({ length: count }, (_, at) => String(at + 1)),
      "The list",
    );
  if (glob !== undefined) {
    const cwd = folders.workspace();
    const paths = matchesOf(glob, cwd, folders);
    const found = listed(paths.map((path) => path.replace(/\/$/, "")).sort(), glob);
    return atLeastOne(found, `"${glob}" matches nothing in the workspace, ${cwd}. Check both.`);
  }
  const typed = rows ?? lines;
  if (typed === undefined)
    return atLeastOne(listed(items, "The list"), 'The list is empty. Add an item, or remove "each".');
  const file = locate(typed, folders);
  // A clone may have made it a link, to get one of the user's other files into a prompt.
  if (leadsOutOf(folders.workspace(), file))
    throw new RoslinError(
      "bad_input",
      `${file} leads out of the workspace, to ${realPathOf(file)}. If you mean that file, name it.`,
    );
  if (/\.(xlsx?|ods|numbers)$/i.test(file))
    throw new RoslinError("bad_input", `${file} is a spreadsheet's own format. Save it as CSV.`);
  const text = readNamedFile(file, folders.guard, MAX_LIST_BYTES);
  return rows === undefined
    ? atLeastOne(parseLines(text, shape, typed), `${file} is empty. Put one item on each line.`)
    : atLeastOne(parseRows(text, shape, typed), `${file} has no rows. A sheet needs a header, and a row below it.`);
}

/** A pattern has many ways to spell a path, so a guard judges each match too. It drops one in silence: a name can be a secret. */
function matchesOf(glob: string, cwd: string, { guard }: Folders): string[] {
  guard?.requirePath(resolve(cwd, glob));
  const paths = globSync(glob, { cwd, onlyFiles: false, expandDirectories: false, followSymbolicLinks: !guard });
  return guard ? paths.filter((path) => guard.allowsPath(resolve(cwd, path))) : paths;
}

/** A list's file is in the workspace, or failing that, beside the goal file. */
function locate(typed: string, { workspace, folder, guard }: Folders): string {
  const [inWorkspace, beside] = [resolve(workspace(), typed), resolve(folder ?? workspace(), typed)];
  const exists = (path: string) => guard?.allowsPath(path) !== false && existsSync(path);
  const isBeside = !exists(inWorkspace) && exists(beside) && !leadsOutOf(folder ?? "", beside);
  const file = isBeside ? beside : inWorkspace;
  guard?.requirePath(file);
  return file;
}

function atLeastOne(items: Item[], otherwise: string): Item[] {
  if (items.length === 0) throw new RoslinError("bad_input", otherwise);
  return items;
}
