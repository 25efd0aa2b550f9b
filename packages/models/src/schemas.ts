import { memoize } from "@roslin/base";
import type { ToolDefinition } from "@roslin/protocol";

interface Schema {
  properties?: Record<string, unknown>;
  required?: unknown;
  $ref?: unknown;
  [keyword: string]: unknown;
}

const COMBINATORS = ["anyOf", "oneOf", "allOf"];
const REFUSED_AT_TOP = [...COMBINATORS, "not", "enum", "const"];

/**
 * Anthropic and OpenAI take only a plain object at the top of a tool's schema. So the properties of its alternatives
 * are offered together, and the tool itself still checks what it is given.
 */
export const withPlainSchemas = memoize((tools: ToolDefinition[]) =>
  tools.some(needsFlattening) ? tools.map((tool) => (needsFlattening(tool) ? flatten(tool) : tool)) : tools,
);

function needsFlattening({ parameters }: ToolDefinition): boolean {
  return REFUSED_AT_TOP.some((keyword) => keyword in parameters);
}

function flatten(tool: ToolDefinition): ToolDefinition {
  const root: Schema = tool.parameters;
  const branchesOf = (keyword: string) => [root[keyword] ?? []].flat().map((branch) => resolve(Object(branch), root));
  const requiredBy = ({ required }: Schema): unknown[] => (Array.isArray(required) ? required : []);

  const variants = new Map<string, Map<string, unknown>>();
  for (const branch of [root, ...COMBINATORS.flatMap(branchesOf)])
    for (const [name, schema] of Object.entries(branch.properties ?? {}))
      variants.set(name, (variants.get(name) ?? new Map()).set(JSON.stringify(schema), schema));
  const properties = [...variants].map(([name, all]) => [
    name,
    all.size > 1 ? { anyOf: [...all.values()] } : [...all.values()][0],
  ]);

  const alternatives = [...branchesOf("anyOf"), ...branchesOf("oneOf")].map(requiredBy);
  const inEvery = (alternatives[0] ?? []).filter((name) => alternatives.every((each) => each.includes(name)));
  const required = [...new Set([...[root, ...branchesOf("allOf")].flatMap(requiredBy), ...inEvery])];
  const rest = Object.entries(root).filter(([keyword]) => !REFUSED_AT_TOP.includes(keyword));
  return {
    ...tool,
    parameters: { ...Object.fromEntries(rest), type: "object", properties: Object.fromEntries(properties), required },
  };
}

/** Follows a reference to one of the schema's own definitions. */
function resolve(branch: Schema, root: Schema): Schema {
  const [, table = "", name = ""] = /^#\/(\$defs|definitions)\/([^/]+)$/.exec(String(branch.$ref)) ?? [];
  return Object(Object(root[table])[name] ?? branch);
}
