import { RoslinError } from "@roslin/base";
import type { Context } from "@roslin/daemon";
import type { Goal, GoalKey } from "@roslin/goal-file";
import type * as z from "zod";
import type { CloneDefinition, GoalDefinition, GoalInput, TemplateDefinition } from "../api/definition.ts";
import type { StartOptions } from "../api/options.ts";
import type { Export } from "../export/format.ts";
import type { Functions } from "../functions/functions.ts";
import { goalFromData, goalFromWords, loadFile } from "./load.ts";
import { toOverrides } from "./overrides.ts";

type Definition = GoalDefinition & CloneDefinition;

// This fails to compile if either of the two has a key that the other lacks.
({}) as Record<GoalKey, true> satisfies Record<keyof Definition, true>;
({}) as Record<keyof Definition, true> satisfies Record<GoalKey, true>;

/** The tools of the goal that are functions are added to `functions`. */
export function readInput(
  context: Context,
  input: GoalInput,
  options: StartOptions,
  functions: Functions,
): Goal | Export {
  // If any of these were ignored, the swarm would have fewer limits than its author thinks.
  const misplaced = ["protect", "tools", "result", "constraints", "web", "memory", "mcp", "template"].find(
    (key) => key in options,
  );
  if (misplaced)
    throw new RoslinError("bad_input", `"${misplaced}" is a key of the goal, and no option. Put it in the goal.`);
  const overrides = toOverrides(context, options);
  if (typeof input === "string") return goalFromWords(context, input, overrides);
  if (typeof input !== "object" || input === null || Array.isArray(input))
    throw new RoslinError("bad_input", 'A goal is a text, an object with the keys of a goal file, or {file: "PATH"}.');
  if ("file" in input) {
    const [other] = Object.keys(input).filter((key) => key !== "file");
    if (other)
      throw new RoslinError(
        "bad_input",
        `"${other}" cannot stand beside "file". Put it in the file, or in the options.`,
      );
    return loadFile(context, input.file, overrides);
  }
  const clones = Object.entries(input.clones ?? {}).map(([name, clone]) => [
    name,
    typeof clone === "string" ? clone : toKeys(clone, functions),
  ]);
  const keys = { ...toKeys(input, functions), ...(input.clones && { clones: Object.fromEntries(clones) }) };
  return goalFromData(context, keys, functions.definitions, overrides);
}

function toKeys(definition: TemplateDefinition & Pick<Definition, "template">, functions: Functions): object {
  const { tools, result, template } = definition;
  const schema = result?.schema;
  const isZod = typeof schema === "object" && "_zod" in schema;
  return {
    ...definition,
    ...(tools && {
      tools: [tools].flat().map((tool) => (typeof tool === "string" ? tool : `${functions.add(tool)}()`)),
    }),
    ...(isZod && { result: { schema: functions.addSchema(schema as z.ZodType) } }),
    ...(typeof template === "object" && { template: toKeys(template, functions) }),
  };
}
