import { memoize } from "@roslin/base";
import { type JournalEvent, parseArguments, type ToolCall, type ToolDefinition } from "@roslin/protocol";
import * as z from "zod/mini";
import { withhold, withoutNamedConsent } from "../approval/consent.ts";
import { type Clone, done } from "../clone.ts";
import { isOvertaken } from "../interruptions.ts";
import { addedTools, callAdded } from "./added.ts";
import { ask } from "./ask.ts";
import { cloneTool } from "./clone.ts";
import { edit, read, write } from "./files.ts";
import { finish } from "./finish.ts";
import { job } from "./job.ts";
import { forget, recall, remember } from "./memory.ts";
import { reset } from "./reset.ts";
import { send } from "./send.ts";
import { shell } from "./shell.ts";
import type { Tool } from "./tool.ts";
import { wait } from "./wait.ts";
import { browse, search } from "./web.ts";

const TOOLS = [
  shell,
  job,
  read,
  write,
  edit,
  reset,
  cloneTool,
  wait,
  send,
  ask,
  remember,
  recall,
  forget,
  search,
  browse,
  finish,
];

type Properties = Record<string, { type?: unknown }>;

interface Kit {
  /** What it may call: those that its settings allow, and that no added tool replaces. */
  builtIn: Tool[];
  added: ToolDefinition[];
  offered: ToolDefinition[];
}

const kits = new WeakMap<Clone, Kit>();

async function kitOf(clone: Clone): Promise<Kit> {
  const known = kits.get(clone);
  if (known) return known;
  const added = await addedTools(clone);
  const out = new Set([...clone.assignment.spec.tools.without, ...added.map(({ name }) => name)]);
  const builtIn = TOOLS.filter((tool) => !out.has(tool.name) && (tool.allowed?.(clone) ?? true));
  const own = builtIn.filter((tool) => tool.offered?.(clone) ?? true).map((tool) => define(clone, tool));
  const kit = { builtIn, added, offered: [...own, ...added] };
  kits.set(clone, kit);
  return kit;
}

export async function toolDefinitions(clone: Clone): Promise<ToolDefinition[]> {
  return (await kitOf(clone)).offered;
}

/** A call that cannot be made is answered with the reason, so that the model can make a better one. */
export async function callTool(clone: Clone, call: ToolCall): Promise<JournalEvent> {
  const refuse = (why: string, view: object) => {
    const text = clone.prompts.render(`calls#${why}`, { name: call.name, ...view });
    clone.log({ type: "notice", level: "warn", msg: text });
    return done(text);
  };
  const { intent, question, progress } = clone.journal.state;
  const hasBegun = intent !== null || question !== null || progress.length > 0;
  if (!hasBegun && isOvertaken(clone)) return withhold(clone, { type: "overtaken" }, call.name);
  // One that is allowed and was not offered is still run, because its own refusal says more than "unknown" would.
  const { builtIn, added, offered } = await kitOf(clone);
  const tool = builtIn.find(({ name }) => name === call.name);
  if (!tool && !added.some(({ name }) => name === call.name))
    return refuse("unknown", { tools: offered.map(({ name }) => name).join(", ") });
  const typed = parseArguments(call);
  if (!typed) return refuse("not-json", {});
  if (!tool) return callAdded(clone, call.name, typed);
  const parsed = tool.input.safeParse(
    loosen({ ...typed, ...spelt(typed, tool.shapes?.(clone)) }, schemaOf(tool).properties),
  );
  if (parsed.success)
    return (
      (await withoutNamedConsent(clone, tool.name, tool.subjects?.(parsed.data) ?? [])) ?? tool.run(clone, parsed.data)
    );
  const wrong = [...new Set(parsed.error.issues.map((issue) => issue.path.join(".")))].join(", ");
  return refuse("invalid", { wrong, schema: JSON.stringify(define(clone, tool).parameters) });
}

const schemaOf = memoize((tool: Tool): { properties: Properties; required?: string[] } => {
  const { properties = {}, required } = z.toJSONSchema(tool.input, { io: "input" });
  return { properties: properties as Properties, required };
});

/** Does ahead what every clone would otherwise do before its first request. */
export function warmUp(): void {
  for (const tool of TOOLS) schemaOf(tool);
}

function define(clone: Clone, tool: Tool): ToolDefinition {
  const say = (section: string) =>
    clone.prompts.render(`tools/${tool.name}#${section}`, { models: clone.assignment.models.join(", ") });
  const { properties, required } = schemaOf(tool);
  const shapes = tool.shapes?.(clone) ?? {};
  const described = Object.entries(properties)
    .filter(([name]) => tool.offered?.(clone, name) ?? true)
    .map(([name, schema]) => [
      name,
      shapes[name] ?? { ...schema, minLength: undefined, description: say(name) || undefined },
    ]);
  const parameters = { type: "object", properties: Object.fromEntries(described), required };
  return { name: tool.name, description: say("description"), parameters };
}

/** An argument that was shown with another shape reaches its tool as JSON. */
function spelt(typed: Record<string, unknown>, shapes: object = {}): Record<string, unknown> {
  const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.fromEntries(Object.keys(shapes).map((name) => [name, asText(typed[name])]));
}

/** Models send null for "not given", and quote or unquote scalars freely. What they mean is plain, so take it. */
function loosen(typed: Record<string, unknown>, properties: Properties): Record<string, unknown> {
  const convert = (value: unknown, type: unknown) => {
    if (type === "string") return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
    if (typeof value !== "string") return value;
    if (value === "") return undefined;
    if (type === "number") return Number(value);
    if (type === "boolean") return /^(true|false)$/i.test(value) ? /^t/i.test(value) : value;
    return type === "array" ? [value] : value;
  };
  return Object.fromEntries(
    Object.entries(properties).map(([name, { type }]) => [name, convert(typed[name] ?? undefined, type)]),
  );
}
