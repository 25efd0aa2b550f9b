import type * as z from "zod";

export type Json = Record<string, unknown>;

/**
 * The Zod schemas read every value as the text that was typed, and accept short forms. An editor validates the parsed
 * YAML instead. A hint says how a part's JSON Schema differs from the one that Zod derives.
 */
export const HINTS = new WeakMap<object, (derived: Json) => Json>();

export function hinted<T extends z.ZodType>(schema: T, hint: Json | ((derived: Json) => Json)): T {
  HINTS.set(schema, typeof hint === "function" ? hint : () => hint);
  return schema;
}

export const ANY_SCALAR = { type: ["string", "number", "boolean"] };
