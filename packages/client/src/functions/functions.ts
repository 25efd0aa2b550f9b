import { listNames, messageOf, RoslinError, settlesWithin } from "@roslin/base";
import { serveAsNode } from "@roslin/bus";
import type { Session } from "@roslin/daemon";
import { ToolHost } from "@roslin/extensions/host";
import type { Tool } from "@roslin/extensions/toolkit";
import {
  type CallerCalls,
  type ExtensionResult,
  functionsOf,
  type Handlers,
  REFINEMENT,
  type ToolDefinition,
} from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import { describeSelf, randomId } from "@roslin/system";
import * as z from "zod";
import type { FunctionTool } from "../api/definition.ts";
import { faultsIn, refinementName, toJsonSchema } from "./schemas.ts";

/** Well within a worker's request timeout. */
const ANSWER_WITHIN_MS = 4000;

export interface FunctionsNode {
  name: string;
  stop(): Promise<void>;
}

/** The tools and refinements of one swarm that run in this process. */
export class Functions {
  private readonly host = new ToolHost();
  private readonly known = new Map<FunctionTool, ToolDefinition>();
  /** Each clone's latest call, so that a repeat of the request joins it. */
  private readonly latest = new Map<string, { id: string; result: Promise<ExtensionResult> }>();

  private readonly refinements = new Map<z.ZodType, string>();

  constructor(tools: readonly FunctionTool[] = [], schemas: readonly z.ZodType[] = []) {
    for (const tool of tools) this.add(tool);
    for (const schema of schemas) this.addSchema(schema);
  }

  get isUsed(): boolean {
    return this.known.size + this.refinements.size > 0;
  }

  /** Returns the schema as JSON Schema, and registers a check in this process for what that cannot express. */
  addSchema(schema: z.ZodType): Record<string, unknown> {
    const { json, isWhole } = toJsonSchema(schema);
    if (isWhole) return json;
    const name =
      this.refinements.get(schema) ?? refinementName(json, (each) => [...this.refinements.values()].includes(each));
    this.refinements.set(schema, name);
    const input = z.object({ data: z.unknown() });
    this.host.add({ name, description: name, input, run: (given) => faultsIn(schema, Object(given).data) });
    return { ...json, $comment: name };
  }

  get definitions(): ToolDefinition[] {
    return [...this.known.values()];
  }

  /** Registers a tool, and returns its name. */
  add(tool: FunctionTool): string {
    const known = this.known.get(tool);
    if (known) return known.name;
    if (!tool?.name)
      throw new RoslinError("bad_input", "A tool has no name. Give its function one, or use defineTool.");
    if (this.definitions.some(({ name }) => name === tool.name))
      throw new RoslinError("bad_input", `Two tools are named ${tool.name}. Rename one.`);
    try {
      this.known.set(tool, this.host.add(typeof tool === "function" ? fromFunction(tool) : (tool as Tool)));
      return tool.name;
    } catch (error) {
      throw new RoslinError("bad_input", `${tool.name} cannot be used: ${messageOf(error)}.`, { cause: error });
    }
  }

  requireAllOf({ name, spec }: SwarmState): void {
    const wanted = functionsOf(spec);
    for (const each of this.definitions) wanted.delete(each.name);
    for (const each of this.refinements.values()) wanted.delete(each);
    if ([...wanted].some((each) => each.startsWith(REFINEMENT)))
      throw new RoslinError("bad_input", `${name} has results with Zod refinements. Give those schemas as "schemas".`);
    if (wanted.size > 0)
      throw new RoslinError("bad_input", `${name} needs the functions ${listNames(wanted)}. Give them as "tools".`);
  }

  /** Serves the functions as a node with a lease, by which the supervisor notices when this process has gone. */
  async serve({ bus, context }: Session): Promise<FunctionsNode> {
    const self = describeSelf(context.env);
    const policy = { pool: false, slots: null, labels: [], accepts: [], models: [], sandboxes: [], draining: false };
    const info = { role: "caller" as const, name: `caller/${randomId(6)}`, ...self, ...policy };
    const calls: Handlers<CallerCalls> = { call: (request) => this.call(request, self.machine) };
    const stopping = new AbortController();
    const membership = await serveAsNode(bus, info, { calls, stop: async () => {} }, stopping.signal);
    // A lost lease needs no report here: it pauses the swarm.
    const ended = membership.ended.catch(() => {});
    return {
      name: info.name,
      stop() {
        stopping.abort();
        return ended;
      },
    };
  }

  private async call({ call, machine, workspace, ...whose }: Parameters<CallerCalls["call"]>[0], here: string) {
    const make = () =>
      this.host
        .call(call, { ...whose, workspace: machine === here ? workspace : null })
        .catch((error): ExtensionResult => ({ type: "threw", message: messageOf(error) }));
    const before = this.latest.get(whose.clone);
    const result = before?.id === call.id ? before.result : make();
    this.latest.set(whose.clone, { id: call.id, result });
    return (await settlesWithin(result, ANSWER_WITHIN_MS)) ? result : { state: "pending" as const };
  }
}

function fromFunction(run: Exclude<FunctionTool, Tool<z.ZodType, unknown>>): Tool {
  const fields = destructured(String(run)).flatMap((field) => {
    const [, name] = /^\s*(\w+)/.exec(field) ?? [];
    return name ? [[name, field.includes("=") ? z.unknown().optional() : z.unknown()]] : [];
  });
  return {
    name: run.name,
    description: run.name,
    input: z.looseObject(Object.fromEntries(fields)),
    run: run as Tool["run"],
  };
}

/** The entries of the pattern that a function's first parameter is, without what is nested in them. */
function destructured(source: string): string[] {
  const bare = source.replace(/(["'`])(?:\\.|(?!\1).)*\1|\/\*.*?\*\/|\/\/[^\n]*/gs, "");
  let [depth, outermost] = [0, ""];
  for (const character of /^[^(=]*\(\s*\{(.*)/s.exec(bare)?.[1] ?? "") {
    if ("([{".includes(character)) depth += 1;
    else if (")]}".includes(character)) depth -= 1;
    else if (depth === 0) outermost += character;
    if (depth < 0) break;
  }
  return outermost.split(",");
}
