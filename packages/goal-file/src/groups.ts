import { isObject, suggest } from "@roslin/base";
import { type CloneSpec, fieldOf, type GroupSpec, type Item, LEAD, type ListShape } from "@roslin/protocol";
import type { ReadContext } from "./context.ts";
import { type FieldUse, fieldsUsedIn } from "./fields.ts";
import { type Expansion, itemsOf, type LaterSource, laterSourceOf, requireOneSource } from "./items.ts";
import { expansion } from "./keys.ts";
import { MissingField } from "./lists/items.ts";
import { fillPlaceholders } from "./placeholders.ts";
import { parseAt } from "./shapes.ts";
import { toCloneSpec } from "./spec.ts";

const MAX_STAGES = 20;

/** An entry of `clones` that has `each` or `count`. */
export interface List extends Expansion {
  name: string;
  /** Null for a list that is known at the start. */
  source: LaterSource | null;
  /** The list that it is the next stage of. */
  follows?: List;
  uses: FieldUse[];
}

/** The lists of a goal file by name, each stage after the list that it follows. One with an error maps to null. */
export function readLists(entries: Record<string, unknown>, context: ReadContext): Map<string, List | null> {
  const found = new Map<string, List | null>();
  for (const [name, entry] of Object.entries(entries))
    if (isObject(entry) && (entry.each ?? entry.count) !== undefined) found.set(name, readList(name, entry, context));

  const lists = new Map<string, List | null>();
  const add = (name: string, trail: string[]): void => {
    const list = found.get(name) ?? null;
    const from = list?.source?.type === "from" ? list.source.clone : null;
    const fault =
      list && from !== null && whyNotFrom(list, from, Object.keys(entries), found.has(from), [...trail, name]);
    if (fault) context.error(["clones", name, "each", "from"], fault);
    const isStage = !fault && from !== null && found.has(from);
    if (isStage && !lists.has(from)) add(from, [...trail, name]);
    const follows = isStage ? lists.get(from) : undefined;
    lists.set(name, list && !fault && follows !== null ? { ...list, follows } : null);
  };
  for (const name of found.keys()) if (!lists.has(name)) add(name, []);
  return lists;
}

function whyNotFrom({ each }: List, from: string, names: string[], isStage: boolean, trail: string[]): string | null {
  if (from === LEAD && !names.includes(from))
    return "The lead starts when all the others have ended. Name a clone under `clones`.";
  if (!names.includes(from)) return `No clone is named "${from}". ${suggest(from, names)}`;
  if (trail.includes(from)) return `These take their items from each other: ${[...trail, from].join(" → ")}.`;
  if (trail.length > MAX_STAGES) return `A list may have up to ${MAX_STAGES} stages.`;
  const own = (["key", "only_new"] as const).find((key) => each?.[key] !== undefined);
  return isStage && own ? `A stage has the items of ${from}. Set "${own}" there.` : null;
}

function readList(name: string, entry: Record<string, unknown>, context: ReadContext): List | null {
  const path = ["clones", name];
  const { each, count, ...rest } = entry;
  const typed = parseAt(expansion, fillPlaceholders({ each, count }, path, context.scope, context), path, context);
  const variables = Object.keys({ ...context.scope.vars, ...context.file.sandbox?.env });
  const read = () => {
    if (!typed) return null;
    requireOneSource(typed);
    const source = laterSourceOf(typed, [entry.after ?? []].flat().length > 0, context);
    return { ...typed, name, source, uses: fieldsUsedIn(rest, path, variables) };
  };
  return context.tryAt([...path, "each"], read) ?? null;
}

export function firstStageOf(list: List): List {
  return list.follows ? firstStageOf(list.follows) : list;
}

/** Where the goal uses the fields of a list's items, in any of its stages or in the name of the branch. */
function usesOf(list: List, lists: Map<string, List | null>, { branch }: ReadContext): FieldUse[] {
  const stages = [...lists.values()].filter((each) => each && firstStageOf(each) === list);
  const uses = [...stages.flatMap((each) => each?.uses ?? []), ...fieldsUsedIn(branch, ["workspace", "branch"], [])];
  const { rows, from, items = [] } = list.each ?? {};
  const mayHaveRows = rows !== undefined || from !== undefined || items.some(isObject);
  return uses.filter(({ of, isVariable }) => of === "item" && (mayHaveRows || !isVariable));
}

export function shapeOf(list: List, lists: Map<string, List | null>, context: ReadContext): ListShape {
  return { key: list.each?.key, fields: [...new Set(usesOf(list, lists, context).map(({ field }) => field))] };
}

/** The items of a list that is known at the start. A field that they lack is reported where the goal uses it. */
export function readItems(list: List, lists: Map<string, List | null>, context: ReadContext): Item[] {
  const path = ["clones", list.name, "each"];
  const read = () => {
    try {
      return itemsOf(list, shapeOf(list, lists, context), context);
    } catch (error) {
      if (!(error instanceof MissingField)) throw error;
      const use = usesOf(list, lists, context).find(({ field }) => field === error.field);
      context.error(use?.path ?? [...path, "key"], error.message);
      return [];
    }
  };
  return context.tryAt(path, read) ?? [];
}

/** Reports each field of `result` that the schema of the stage before does not have. */
export function checkResultFields(
  { uses, follows }: List,
  previous: CloneSpec | undefined,
  context: ReadContext,
): void {
  const properties = previous?.result?.properties;
  if (!follows || !isObject(properties)) return;
  for (const { of, field, path } of uses) {
    if (of === "result" && fieldOf(properties, field.split(".")[0] ?? "") === undefined)
      context.error(
        path,
        `The result of ${follows.name} has no field "${field}". ${suggest(field, Object.keys(properties))}`,
      );
  }
}

export function toGroupSpec({ name, source, follows, each }: List, patterns: CloneSpec[]): GroupSpec {
  return {
    name,
    ...(source && { patterns }),
    ...(follows && { follows: follows.name }),
    ...(each?.only_new && { onlyNew: true }),
  };
}

/** The clone that reads a group's list. It has the place and the sandbox of the members, and none of their work. */
export function listerFor(
  name: string,
  pattern: CloneSpec,
  source: LaterSource,
  shape: ListShape,
  context: ReadContext,
): CloneSpec {
  return {
    ...toCloneSpec("", {}, null, [], context),
    name,
    lists: { ...source, ...shape },
    after: [...(source.type === "from" ? [source.clone] : []), ...pattern.after],
    optional: pattern.optional,
    on: pattern.on,
    sandbox: { ...pattern.sandbox, ports: [], keep: false },
    agent: undefined,
    model: { provider: "none" },
    utilityModel: null,
    fallback: [],
    embeddings: null,
    setup: [],
    memory: null,
    template: null,
    tools: { without: [], modules: [], functions: [], mcp: {} },
  };
}
