import { memoize } from "@roslin/base";
import type { ToolDefinition } from "@roslin/protocol";
import * as z from "zod/mini";
import { type Clone, hasSmallModel } from "../clone.ts";
import type { Schema } from "./arguments.ts";
import { extensionsOf } from "./extension.ts";
import { TOOLS } from "./index.ts";
import type { Tool } from "./tool.ts";

/** The tools of one clone. */
interface Toolset {
  /** The built-in tools that its settings allow, and that no extension replaces. */
  builtIn: Tool[];
  extensions: ToolDefinition[];
  /** What its model is told of. */
  offered: ToolDefinition[];
}

const toolsets = new WeakMap<Clone, Toolset>();

export async function toolsetOf(clone: Clone): Promise<Toolset> {
  const known = toolsets.get(clone);
  if (known) return known;
  const extensions = await extensionsOf(clone);
  const excluded = new Set([...clone.assignment.spec.tools.without, ...extensions.map(({ name }) => name)]);
  const builtIn = TOOLS.filter((tool) => !excluded.has(tool.name) && (tool.allowed?.(clone) ?? true));
  const offered = builtIn.filter((tool) => tool.offered?.(clone) ?? true).map((tool) => definitionOf(clone, tool));
  const toolset = { builtIn, extensions, offered: [...offered, ...extensions] };
  toolsets.set(clone, toolset);
  return toolset;
}

export function definitionOf(clone: Clone, tool: Tool): ToolDefinition {
  const view = { models: clone.assignment.models.join(", "), small: hasSmallModel(clone) };
  const render = (section: string) => clone.prompts.render(`tools/${tool.name}#${section}`, view);
  const { properties, required } = jsonSchemaOf(inputOf(clone, tool));
  const overrides = tool.schemas?.(clone) ?? {};
  const described = Object.entries(properties)
    .filter(([name]) => tool.offered?.(clone, name) ?? true)
    .map(([name, schema]) => [
      name,
      overrides[name] ?? { ...schema, minLength: undefined, description: render(name) || undefined },
    ]);
  const parameters = { type: "object", properties: Object.fromEntries(described), required };
  return { name: tool.name, description: render("description"), parameters };
}

export function inputOf(clone: Clone, tool: Tool): z.ZodMiniObject {
  return (hasSmallModel(clone) && tool.smallInput) || tool.input;
}

export const jsonSchemaOf = memoize((input: z.ZodMiniObject) => {
  const { properties = {}, required } = z.toJSONSchema(input, { io: "input" });
  return { properties: properties as Record<string, Schema>, required };
});

/** Lets a spare process do ahead of time what every clone needs before its first request. */
export function warmUp(): void {
  for (const tool of TOOLS) jsonSchemaOf(tool.input);
}
