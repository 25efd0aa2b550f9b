import { oneLine } from "@roslin/base";
import { type JournalEvent, parseArguments, type ToolCall } from "@roslin/protocol";
import { seekConsent, withhold } from "../approval/consent.ts";
import { type Clone, hasSmallModel, refuse } from "../clone.ts";
import { coerce, type Schema, type UnknownArgument, unknownArguments } from "./arguments.ts";
import { extensionTool } from "./extension.ts";
import type { Tool } from "./tool.ts";
import { definitionOf, inputOf, jsonSchemaOf, toolsetOf } from "./toolset.ts";

type Input = Record<string, unknown>;

interface ResolvedCall {
  tool: Pick<Tool, "propose" | "describeProgress" | "run">;
  input: Input;
  /** Lines to add to the call's result. */
  remarks?: string[];
}

const MAX_UNKNOWN = 8;

/** Takes the next step of a model's call. This is the only place where a call is put to the user for consent. */
export async function callTool(clone: Clone, call: ToolCall): Promise<JournalEvent> {
  const { tool, input, remarks = [] } = await resolve(clone, call);
  const proposal = tool.propose?.(clone, input) ?? null;
  const refusal = await seekConsent(clone, proposal);
  if (!refusal) return withRemarks(await tool.run(clone, input), remarks);
  if (refusal.type === "open") return refusal.next;
  const { question, progress } = clone.journal.state;
  const hasBegun = question !== null || progress.length > 0;
  if (!hasBegun || !proposal) return withhold(clone, refusal, call.name);
  return withhold(clone, refusal, proposal.text || proposal.action, await tool.describeProgress?.(clone, input));
}

function withRemarks(event: JournalEvent, remarks: string[]): JournalEvent {
  return event.type === "done" && event.text ? { ...event, text: [event.text, ...remarks].join("\n") } : event;
}

/** A call that cannot be made resolves to a tool that says why, so that the model can make a better one. */
async function resolve(clone: Clone, call: ToolCall): Promise<ResolvedCall> {
  const render = (section: string, view: object = {}) =>
    clone.prompts.render(`calls#${section}`, { name: call.name, ...view });
  const invalid = (...lines: string[]): ResolvedCall => ({
    tool: { run: async () => refuse(clone, lines.join("\n")) },
    input: {},
  });
  // A tool that is allowed but was not offered still runs, because its own refusal says more than "unknown" would.
  const { builtIn, extensions, offered } = await toolsetOf(clone);
  const tool = builtIn.find(({ name }) => name === call.name);
  const schema = tool ? jsonSchemaOf(tool.input) : extensions.find(({ name }) => name === call.name)?.parameters;
  if (!schema) return invalid(render("unknown", { tools: offered.map(({ name }) => name).join(", ") }));
  const given = parseArguments(call);
  if (!given) return invalid(render("not-json"));

  const takes = () => (tool ? definitionOf(clone, tool).parameters : schema);
  const describe = (section: string, list: UnknownArgument[]) =>
    list.slice(0, MAX_UNKNOWN).map((each) => render(section, { ...each, given: oneLine(each.given, 60) }));
  const unknown = worthMentioning(clone, unknownArguments(given, schema), takes);
  const parsed = tool && inputOf(clone, tool).safeParse(coerceArguments(clone, tool, given));
  if (parsed?.success === false) {
    const wrong = [...new Set(parsed.error.issues.map((issue) => issue.path.join(".")))].join(", ");
    return invalid(...describe("no-argument", unknown), render("invalid", { wrong, schema: JSON.stringify(takes()) }));
  }
  const resolved = { tool: tool ?? extensionTool(call.name), input: parsed?.data ?? given };
  if (unknown.every(({ isEmpty }) => isEmpty)) return resolved;
  // A small model rarely repairs a call, so it is better served by one that runs. One that has begun has to go on.
  const { intent, question, progress } = clone.journal.state;
  if (hasSmallModel(clone) || intent !== null || question !== null || progress.length > 0)
    return { ...resolved, remarks: describe("ignored", unknown) };
  return invalid(...describe("no-argument", unknown), render("not-run", { schema: JSON.stringify(takes()) }));
}

/** An empty value does no harm, and a small model is told only what it can put right. */
function worthMentioning(clone: Clone, unknown: UnknownArgument[], takes: () => Schema): UnknownArgument[] {
  return unknown.flatMap((each) => {
    const isOffered = each.given.includes(".") || Object.hasOwn(takes().properties ?? {}, each.meant ?? "");
    const meant = isOffered ? each.meant : undefined;
    return meant === undefined && (each.isEmpty || hasSmallModel(clone)) ? [] : [{ ...each, meant }];
  });
}

function coerceArguments(clone: Clone, tool: Tool, given: Input): unknown {
  const asJson = Object.keys(tool.schemas?.(clone) ?? {})
    .filter((name) => typeof given[name] !== "string")
    .map((name) => [name, JSON.stringify(given[name])]);
  return coerce({ ...given, ...Object.fromEntries(asJson) }, jsonSchemaOf(inputOf(clone, tool)));
}
