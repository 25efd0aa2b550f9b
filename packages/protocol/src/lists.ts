import { isObject, parsedOrText } from "@roslin/base";
import type { Item } from "./items.ts";
import type { Outcome } from "./outcome.ts";
import type { CloneSpec, SwarmSpec } from "./spec.ts";

export const MAX_ITEMS = 20_000;
export const MAX_LIST_BYTES = 16 * 1024 * 1024;
/** For the top-level clones of a swarm, with the members of all its lists. */
export const MAX_CLONES = 100_000;

/** How a clone ended, as its superior is told. */
export interface Report {
  name: string;
  outcome: Outcome;
  group?: string;
  item?: Item;
}

export function itemOf({ item, member }: Pick<CloneSpec, "item" | "member">): Item | undefined {
  return item === null ? undefined : { text: item, isRow: member?.isRow, key: member?.key };
}

/** What people know a clone's item by: its key, or else all of it. */
export function labelOf({ item, member }: Pick<CloneSpec, "item" | "member">): string | null {
  return member?.key ?? item;
}

/** The racers of a race are one member, with the race's name. */
export function memberName({ name, race }: Pick<CloneSpec, "name" | "race">): string {
  return race ?? name;
}

/** The goal's clones, and the patterns of those that it makes later. */
export function clonesAndPatterns({ clones, groups = [] }: SwarmSpec): CloneSpec[] {
  return [...clones, ...groups.flatMap(({ patterns = [] }) => patterns)];
}

/** An item's value in a form that does not depend on the order of its fields. */
export function canonicalText({ text, isRow }: Item): string {
  return isRow ? JSON.stringify(Object.entries(JSON.parse(text)).sort(([a], [b]) => (a < b ? -1 : 1))) : text;
}

/** A text is itself, and any other value its JSON. */
export function toFieldText(value: unknown): string {
  return typeof value === "string" ? value : value === undefined || value === null ? "" : JSON.stringify(value);
}

/** Two spellings of a field's name mean the same field if this is the same: `First Name` and `first_name`. */
export function fieldId(name: string): string {
  return name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\p{L}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "")
    .toUpperCase();
}

/** A field of a row, or undefined. A path such as `author.login` leads into nested objects. */
export function fieldOf(row: unknown, path: string): unknown {
  if (typeof row !== "object" || row === null) return undefined;
  const fields = new Map(Object.entries(row));
  const id = fieldId(path);
  const name = [path, path.toLowerCase()].find((each) => fields.has(each));
  const found = name ?? [...fields.keys()].find((each) => id !== "" && fieldId(each) === id);
  if (found !== undefined) return fields.get(found);
  const [first = "", ...rest] = path.split(".");
  return rest.length > 0 ? fieldOf(fieldOf(row, first), rest.join(".")) : undefined;
}

/** The variables by which commands get a clone's item, and the result of the stage before. */
export function itemVariables(spec: CloneSpec): Record<string, string> {
  const { item, member } = spec;
  const withFields = (name: string, text: string, value: unknown) => [
    [name, text],
    ...Object.keys(isObject(value) ? value : {})
      .map((field) => [`${name}_${fieldId(field)}`, toFieldText(fieldOf(value, field))])
      .filter(([variable = ""]) => /^\w+[^\W_]$/.test(variable))
      .reverse(),
  ];
  const result = member?.input?.result;
  return Object.fromEntries([
    ...(item === null ? [] : withFields("ITEM", item, member?.isRow && JSON.parse(item))),
    ...(result === undefined ? [] : withFields("RESULT", result, parsedOrText(result))),
  ]);
}

/** What stands for each item in the goal of a `clone` call. */
export const CHILD_PLACEHOLDER = /\{(item(?:\.[^{}]+)?)\}/g;

/** The names of the children that a `clone` call asks for. */
export function childNames({ name, items }: { name: string; items?: Item[] }): string[] {
  return items?.map((_, at) => `${name}-${at + 1}`) ?? [name];
}

/** Keeps the place of a placeholder in a pattern. Unlike `${{ … }}`, it cannot be mistaken for text around it. */
export function slotFor(expression: string): string {
  return `\0${expression}\0`;
}

/** The value of `item`, `result`, or a field of either. What is not known yet stays a placeholder. */
export function valueOfExpression(expression: string, item: Item, result?: string): string {
  const [source, ...path] = expression.split(".");
  const text = source === "item" ? item.text : result;
  if (text === undefined) return `\${{ ${expression} }}`;
  return path.length === 0 ? text : toFieldText(fieldOf(parsedOrText(text), path.join(".")));
}

export function fillSlots(text: string, item: Item, result?: string): string {
  return text.replace(/\0([^\0]*)\0/g, (_, expression) => valueOfExpression(expression, item, result));
}
