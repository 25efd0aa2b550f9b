import { existsSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { FetchLike, Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { type CallToolResult, McpError, type Tool } from "@modelcontextprotocol/sdk/types.js";
import {
  MAX_TIMER_MS,
  matchesAnyGlob,
  matchesGlob,
  messageOf,
  nearest,
  oneLine,
  Serial,
  settlesWithin,
  tailOf,
} from "@roslin/base";
import type { McpServer, ToolSource } from "@roslin/protocol";
import {
  installedVersion,
  MCP_VARIABLE,
  pick,
  plainEnvironment,
  requireTrustedServer,
  secretsIn,
} from "@roslin/system";
import { Agent, fetch } from "undici";
import type { ExtensionContext } from "./context.ts";

/** The time that a server has to start, and again to list its tools. `npx` may have to fetch it first. */
const CONNECT_MS = 120_000;
const MAX_PAGES = 50;
/**
 * Each request gets a new connection. A server that was slow to be scheduled can close an idle connection with a
 * request already in it, and that request cannot safely be repeated, since a tool may have run.
 */
const NO_KEEP_ALIVE = { connection: "close" };

/** One MCP server's tools, each named SERVER__TOOL. If the connection is lost, the next call makes another. */
export async function openServer(name: string, spec: McpServer, context: ExtensionContext): Promise<ToolSource> {
  const explain = (error: unknown) =>
    new Error(`The MCP server ${name} cannot be used: ${messageOf((error as Error).cause ?? error)}`);
  let client: Client | null = null;
  const changes = new Serial();
  const open = () =>
    changes.run(async () => {
      if (!client?.transport) client = await connect(expanded(spec, context), context);
      return client;
    });
  const close = async () => {
    const closing = await changes.run(() => {
      const last = client;
      client = null;
      return last;
    });
    if (closing?.transport instanceof StreamableHTTPClientTransport)
      await settlesWithin(closing.transport.terminateSession(), 2000);
    await closing?.close();
  };
  const tools = new Map<string, Tool>();
  try {
    const listed = await listTools(await open());
    for (const tool of chosen(listed, spec)) {
      const own = `${name}__${tool.name}`.replace(/[^\w-]/g, "_").slice(-64);
      const other = tools.get(own)?.name;
      if (other) throw new Error(`${other} and ${tool.name} would both be named ${own}. Choose one under "tools"`);
      tools.set(own, tool);
    }
  } catch (error) {
    await close();
    throw explain(error);
  }

  return {
    definitions: [...tools].map(([own, { description = "", inputSchema }]) => {
      const { $schema: _, ...parameters } = inputSchema;
      return { name: own, description, parameters: { properties: {}, ...parameters } };
    }),
    async call({ name: own, input }, signal) {
      const live = await open().catch((error) => Promise.reject(explain(error)));
      const request = { name: tools.get(own)?.name ?? own, arguments: input };
      const result = await live.callTool(request, undefined, { signal, timeout: MAX_TIMER_MS }).catch(async (error) => {
        // After any error but the server's own, the session may be broken.
        if (!(error instanceof McpError)) await close();
        throw error;
      });
      const text = textOf(result as CallToolResult);
      return result.isError ? { type: "threw", message: text } : { type: "returned", text };
    },
    close,
  };
}

async function connect(server: McpServer, { env, workspace, home }: ExtensionContext): Promise<Client> {
  const connectOver = async (transport: Transport) => {
    const client = new Client({ name: "roslin", version: installedVersion() });
    const connecting = client.connect(transport, { timeout: CONNECT_MS });
    try {
      // The SDK's timeout does not cover an event stream that never opens.
      if (!(await settlesWithin(connecting, CONNECT_MS))) throw new Error("it did not answer in time");
      await connecting;
      return client;
    } catch (error) {
      await client.close();
      throw error;
    }
  };
  if (server.type === "stdio") {
    const { command, args } = server;
    // The goal may have been written on another machine.
    const cwd = [server.cwd, workspace].find((folder) => folder && existsSync(folder)) ?? home.folder("tools");
    const transport = new StdioClientTransport({
      command,
      args,
      cwd,
      env: { ...pick(plainEnvironment(env), () => true), ...server.env },
      stderr: "pipe",
    });
    let stderr = "";
    transport.stderr?.on("data", (chunk: Buffer) => {
      stderr = tailOf(stderr + chunk, 400);
    });
    return connectOver(transport).catch((error) =>
      Promise.reject(new Error(`${messageOf(error)}${stderr && ` (${oneLine(stderr, 400)})`}`)),
    );
  }
  const url = new URL(server.url);
  // `tool_time` limits a call. By default, a request or an event stream would also end after five silent minutes.
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const send = (address: string | URL, init?: object) => fetch(address, { ...init, dispatcher });
  const options = { fetch: send as FetchLike, requestInit: { headers: { ...NO_KEEP_ALIVE, ...server.headers } } };
  if (server.type === "sse") return connectOver(new SSEClientTransport(url, options));
  return connectOver(new StreamableHTTPClientTransport(url, options)).catch((error) => {
    const speaksOnlySse = error instanceof StreamableHTTPError && [400, 404, 405].includes(error.code ?? 0);
    return server.type === "auto" && speaksOnlySse
      ? connectOver(new SSEClientTransport(url, options))
      : Promise.reject(error);
  });
}

async function listTools(client: Client): Promise<Tool[]> {
  const tools: Tool[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  for (let cursor: string | undefined, pages = 0; pages < MAX_PAGES; pages++) {
    const page = await client.listTools({ cursor }, { timeout: CONNECT_MS });
    tools.push(...page.tools);
    cursor = page.nextCursor;
    if (!cursor) return tools;
  }
  throw new Error(`its list of tools has over ${MAX_PAGES} pages`);
}

function chosen(listed: Tool[], { only, except = [] }: McpServer): Tool[] {
  const names = listed.map(({ name }) => name);
  const isAbsent = (pattern: string) => !names.some((name) => matchesGlob(pattern, name));
  // An exclusion may name a tool that the server has dropped. But a likely typo is an error: the tool would stay on.
  const unknown = only?.find(isAbsent) ?? except.find((each) => isAbsent(each) && nearest(each, names));
  if (unknown) throw new Error(`it has no tool named ${unknown}. It has: ${names.join(", ")}`);
  return listed.filter(({ name }) => (only === null || matchesAnyGlob(only, name)) && !matchesAnyGlob(except, name));
}

/** Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}` here, so that a token is never stored with the goal. */
function expanded(server: McpServer, { env, addSecret }: ExtensionContext): McpServer {
  requireTrustedServer(env, server);
  const fill = (text: string, field = "") => {
    const filled = text.replace(MCP_VARIABLE, (_match, name: string, otherwise?: string) => {
      const value = env[name] || otherwise;
      if (value === undefined) throw new Error(`the variable ${name} is not set. Export it, or add it to .env`);
      secretsIn({ [name]: value, [field]: value }).forEach(addSecret);
      return value;
    });
    secretsIn({ [field]: filled }).forEach(addSecret);
    return filled;
  };
  const each = (map: Record<string, string>) =>
    Object.fromEntries(Object.entries(map).map(([field, text]) => [field, fill(text, field)]));
  return server.type === "stdio"
    ? { ...server, command: fill(server.command), args: server.args.map((word) => fill(word)), env: each(server.env) }
    : { ...server, url: fill(server.url), headers: each(server.headers) };
}

function textOf({ content = [], structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return `[${part.name}](${part.uri})`;
    if (part.type === "resource") return "text" in part.resource ? part.resource.text : `[${part.resource.uri}]`;
    return `[${part.mimeType}]`;
  });
  return parts.join("\n") || (structuredContent ? JSON.stringify(structuredContent) : "");
}
