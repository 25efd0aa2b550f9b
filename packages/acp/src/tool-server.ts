import type { Duplex } from "node:stream";
import { type CallToolResult, Server, type Tool } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { AGENT_MCP_SERVER, type ImagePart, type ToolDefinition } from "@roslin/protocol";
import { installedVersion } from "@roslin/system";
import { guarded } from "./guarded.ts";

export interface ToolResult {
  text: string;
  images?: ImagePart[];
}

/** `signal` aborts if the agent stops waiting. */
type Call = (name: string, input: object, signal: AbortSignal) => Promise<ToolResult>;

/** Serves a clone's tools to its agent, on one MCP connection. The clone's loop checks each call's arguments. */
export function serveTools(connection: Duplex, definitions: ToolDefinition[], call: Call): void {
  const tools = definitions.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters }) as Tool);
  const create = () => {
    const server = new Server({ name: AGENT_MCP_SERVER, version: installedVersion() }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({ tools }));
    server.setRequestHandler("tools/call", async ({ params }, { mcpReq }): Promise<CallToolResult> => {
      if (!tools.some(({ name }) => name === params.name)) throw new Error(`There is no tool named ${params.name}.`);
      const { text, images = [] } = await call(params.name, params.arguments ?? {}, mcpReq.signal);
      const shown = images.map(({ data, mediaType }) => ({ type: "image" as const, data, mimeType: mediaType }));
      return { content: [{ type: "text", text }, ...shown] };
    });
    return server;
  };
  serveStdio(create, {
    transport: new StdioServerTransport(guarded(connection, connection), connection),
    onerror: () => connection.destroy(),
  });
}
