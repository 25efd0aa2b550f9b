import * as z from "zod";
import { HINTS, type Json } from "./hints.ts";
import { cloneEntry, expansion, type GoalKey, goalFile, KEYS, templateEntry } from "./keys.ts";

/** The JSON Schema of a goal file, for editors. `roslin validate` accepts more spellings, and checks more. */
export function goalJsonSchema(): Json {
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A Roslin goal file",
    ...described(goalFile),
    definitions: { clone: described(cloneEntry.extend(expansion.shape)), template: described(templateEntry) },
  };
}

function described(section: z.ZodObject): Json {
  const derived = z.toJSONSchema(section, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      const hinted = HINTS.get(zodSchema)?.({ ...jsonSchema });
      for (const key of hinted ? Object.keys(jsonSchema) : []) delete jsonSchema[key];
      Object.assign(jsonSchema, hinted);
    },
  });
  const { properties = {}, $schema: _, ...rest } = derived;
  const entries = Object.entries(properties).map(([key, value]) => [
    key,
    { description: KEYS[key as GoalKey].description, ...Object(value) },
  ]);
  return { ...rest, properties: Object.fromEntries(entries) };
}
