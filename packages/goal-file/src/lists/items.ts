import { clip, grouped, isObject, RoslinError, suggest } from "@roslin/base";
import { fieldOf, type Item, type ListShape, MAX_ITEMS, toFieldText } from "@roslin/protocol";

/** A value of a list, and where it was found, such as "line 3". */
export interface Entry {
  value: unknown;
  place: string;
}

export class MissingField extends RoslinError {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super("bad_input", message);
  }
}

/** `list` is how the user knows the list, such as the name of its file. */
export function listError(list: string, place: string | null, message: string): RoslinError {
  return new RoslinError("bad_input", `${list}${place === null ? "" : `, ${place}`}: ${message}`);
}

export function requireFewEnough(count: number, list: string): void {
  if (count > MAX_ITEMS) throw listError(list, null, `A list may have up to ${grouped(MAX_ITEMS)} items. Split it.`);
}

/** Throws unless the entries have the fields that `shape` asks for, and each its own key. */
export function toItems(entries: Entry[], { key, fields }: ListShape, list: string): Item[] {
  requireFewEnough(entries.length, list);
  const given = entries.filter(({ value }) => toFieldText(value).trim() !== "");
  for (const field of key === undefined ? fields : [key, ...fields]) {
    const fault = whyNoField(
      given.map(({ value }) => value),
      field,
    );
    if (fault) throw new MissingField(field, `${list}: ${fault}`);
  }
  const places = new Map<string, string>();
  return given.map(({ value, place }) => {
    const item = { text: toFieldText(value), ...(isObject(value) && { isRow: true as const }) };
    if (key === undefined) return item;
    const id = toFieldText(fieldOf(value, key)).trim();
    if (id === "") throw listError(list, place, `Its "${key}" is empty. Every row needs a key.`);
    if (places.has(id))
      throw listError(
        list,
        place,
        `The key "${clip(id, 60)}" is also that of ${places.get(id)}. Give each row its own.`,
      );
    places.set(id, place);
    return { ...item, key: id };
  });
}

/** A field that only some rows have is empty in the others. One that none has is a mistake. */
function whyNoField(values: unknown[], field: string): string | null {
  if (values.length === 0 || values.some((value) => isObject(value) && fieldOf(value, field) !== undefined))
    return null;
  const known = new Set(values.slice(0, 100).flatMap((value) => (isObject(value) ? Object.keys(value) : [])));
  if (known.size === 0) return `Its items are plain values, and not rows with a field "${field}".`;
  return `No row has a field "${field}". ${suggest(field, [...known])}`;
}
