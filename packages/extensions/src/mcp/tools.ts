import type { Client, Tool } from "@modelcontextprotocol/client";
import { MAX_TIMER_MS, matchesAnyGlob, matchesGlob, nearest, oneLine, settlesWithin } from "@roslin/base";
import type { McpServer } from "@roslin/protocol";
import * as z from "zod/mini";
import { CONNECT_MS } from "./connect.ts";
import { interceptResults } from "./intercept.ts";

const NAMED = z.object({ name: z.string().check(z.minLength(1)) });

/**
 * What Roslin uses of a tool. Servers often write null for "none", or leave out the schema's type. `outputSchema` is
 * dropped: a tool that has run owes its result to the model, whether or not that matches.
 */
const USABLE = z.extend(NAMED, {
  description: z.nullish(z.string()),
  inputSchema: z.nullish(
    z.looseObject({
      type: z.nullish(z.literal("object")),
      properties: z.nullish(z.record(z.string(), z.union([z.looseObject({}), z.boolean()]))),
      required: z.nullish(z.array(z.string())),
    }),
  ),
  execution: z.catch(z.optional(z.object({ taskSupport: z.string() })), undefined),
});

/** A listed tool, or why it cannot be used. */
type Listed = Tool | { name: string; fault: string };

/** The tools that the goal chooses, by the names that a model sees. One that cannot be used is left out, with a warning. */
export async function listTools(
  client: Client,
  server: string,
  spec: McpServer,
  warn: (message: string) => void,
): Promise<Map<string, Tool>> {
  const tools = new Map<string, Tool>();
  for (const tool of chosen(await listAll(client), spec)) {
    const leaveOut = (why: string) =>
      warn(`The tool ${oneLine(tool.name, 100)} of the MCP server ${server} is left out: ${oneLine(why, 300)}.`);
    const own = `${server}__${tool.name}`.replace(/[^\w-]/g, "_").slice(-64);
    const other = tools.get(own)?.name;
    if ("fault" in tool) leaveOut(tool.fault);
    else if (other) leaveOut(`${other} is already named ${own}. Choose one under "tools"`);
    else tools.set(own, tool);
  }
  return tools;
}

async function listAll(client: Client): Promise<Listed[]> {
  const listed: Listed[] = [];
  const stop = interceptResults(client, (result) => {
    if (!Array.isArray(result.tools)) return result;
    const page = result.tools.map(parseTool);
    listed.push(...page);
    return { ...result, tools: page.filter((tool) => !("fault" in tool)) };
  });
  const listing = client.listTools(undefined, { timeout: MAX_TIMER_MS, cacheMode: "bypass" }).finally(stop);
  if (!(await settlesWithin(listing, CONNECT_MS))) throw new Error("it did not list its tools in time");
  const { tools } = await listing;
  // The protocol has the SDK drop such a tool.
  const fault = "its inputSchema has an invalid x-mcp-header";
  const accepted = new Set(tools.map(({ name }) => name));
  return listed.map((tool) => ("fault" in tool || accepted.has(tool.name) ? tool : { name: tool.name, fault }));
}

function parseTool(raw: unknown): Listed {
  const { data, error } = USABLE.safeParse(raw);
  if (error) {
    const name = NAMED.safeParse(raw).data?.name ?? JSON.stringify(raw);
    return { name, fault: `its ${error.issues[0]?.path.join(".") || "definition"} is not valid` };
  }
  const { name, description, inputSchema, execution } = data;
  if (execution?.taskSupport === "required") return { name, fault: "it runs only as a task, which is not supported" };
  const given = Object.entries(inputSchema ?? {}).filter(([key, value]) => value !== null && key !== "$schema");
  return {
    name,
    description: description ?? "",
    inputSchema: { type: "object", properties: {}, ...Object.fromEntries(given) },
  };
}

function chosen(listed: Listed[], { only, except = [] }: McpServer): Listed[] {
  const names = listed.map(({ name }) => name);
  const isAbsent = (pattern: string) => !names.some((name) => matchesGlob(pattern, name));
  // An exclusion may name a tool that the server has dropped. But a likely typo is an error: the tool would stay on.
  const unknown = only?.find(isAbsent) ?? except.find((each) => isAbsent(each) && nearest(each, names));
  if (unknown) throw new Error(`it has no tool named ${unknown}. It has: ${names.join(", ")}`);
  return listed.filter(({ name }) => (only === null || matchesAnyGlob(only, name)) && !matchesAnyGlob(except, name));
}
