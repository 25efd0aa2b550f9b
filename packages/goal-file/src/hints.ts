import type * as z from "zod";

export type Json = Record<string, unknown>;

/**
 * The schema reads every value as the text that was typed, and takes short forms. An editor sees what YAML makes of
 * the file instead, so such parts say how their JSON Schema differs from the one that Zod derives.
 */
export const HINTS = new WeakMap<object, (derived: Json) => Json>();

export function hinted<T extends z.ZodType>(schema: T, hint: Json | ((derived: Json) => Json)): T {
  HINTS.set(schema, typeof hint === "function" ? hint : () => hint);
  return schema;
}

export const ANY_SCALAR = { type: ["string", "number", "boolean"] };
