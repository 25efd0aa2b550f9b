import { type JournalEvent, parseArguments, type ToolCall } from "@roslin/protocol";
import { seekConsent, withhold } from "../approval/consent.ts";
import { type Clone, refuse } from "../clone.ts";
import { extensionTool } from "./extension.ts";
import { definitionOf, inputOf, jsonSchemaOf, toolsetOf } from "./index.ts";
import type { Tool } from "./tool.ts";

type Input = Record<string, unknown>;

interface ResolvedCall {
  tool: Pick<Tool, "propose" | "describeProgress" | "run">;
  input: Input;
}

/** Takes the next step of a model's call. This is the only place where a call is put to the user for consent. */
export async function callTool(clone: Clone, call: ToolCall): Promise<JournalEvent> {
  const { tool, input } = await resolve(clone, call);
  const proposal = tool.propose?.(clone, input) ?? null;
  const refusal = await seekConsent(clone, proposal);
  if (!refusal) return tool.run(clone, input);
  if (refusal.type === "open") return refusal.next;
  const { question, progress } = clone.journal.state;
  const hasBegun = question !== null || progress.length > 0;
  if (!hasBegun || !proposal) return withhold(clone, refusal, call.name);
  return withhold(clone, refusal, proposal.text || proposal.action, await tool.describeProgress?.(clone, input));
}

/** A call that cannot be made resolves to a tool that says why, so that the model can make a better one. */
async function resolve(clone: Clone, call: ToolCall): Promise<ResolvedCall> {
  const invalid = (why: string, view: object = {}): ResolvedCall => ({
    tool: { run: async () => refuse(clone, clone.prompts.render(`calls#${why}`, { name: call.name, ...view })) },
    input: {},
  });
  // A tool that is allowed but was not offered still runs, because its own refusal says more than "unknown" would.
  const { builtIn, extensions, offered } = await toolsetOf(clone);
  const tool = builtIn.find(({ name }) => name === call.name);
  if (!tool && !extensions.some(({ name }) => name === call.name))
    return invalid("unknown", { tools: offered.map(({ name }) => name).join(", ") });
  const given = parseArguments(call);
  if (!given) return invalid("not-json");
  if (!tool) return { tool: extensionTool(call.name), input: given };
  const parsed = inputOf(clone, tool).safeParse(coerceArguments(clone, tool, given));
  if (parsed.success) return { tool, input: parsed.data };
  const wrong = [...new Set(parsed.error.issues.map((issue) => issue.path.join(".")))].join(", ");
  return invalid("invalid", { wrong, schema: JSON.stringify(definitionOf(clone, tool).parameters) });
}

function coerceArguments(clone: Clone, tool: Tool, given: Input): Input {
  const overrides = tool.schemas?.(clone) ?? {};
  const entries = Object.entries(jsonSchemaOf(inputOf(clone, tool)).properties).map(([name, { type }]) => {
    const value = name in overrides && typeof given[name] !== "string" ? JSON.stringify(given[name]) : given[name];
    return [name, coerce(value ?? undefined, type)];
  });
  return Object.fromEntries(entries);
}

/**
 * Models send null for "not given", and quote or unquote scalars freely. What they mean is clear, so it is accepted.
 */
function coerce(value: unknown, type: unknown): unknown {
  if (type === "string") return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
  if (typeof value !== "string") return value;
  if (value === "") return undefined;
  if (type === "number") return Number(value);
  if (type === "boolean") return /^(true|false)$/i.test(value) ? /^t/i.test(value) : value;
  return type === "array" ? [value] : value;
}
