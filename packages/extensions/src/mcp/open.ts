import {
  type Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { MAX_TIMER_MS, messageOf, Serial, settlesWithin } from "@roslin/base";
import type { McpServer, ToolSource } from "@roslin/protocol";
import type { ExtensionContext } from "../context.ts";
import { connect } from "./connect.ts";
import { partsOf, tolerateOddParts } from "./results.ts";
import { listTools } from "./tools.ts";
import { expanded } from "./variables.ts";

/** One MCP server's tools, each named SERVER__TOOL. If the connection is lost, the next call makes another. */
export async function openServer(name: string, spec: McpServer, context: ExtensionContext): Promise<ToolSource> {
  const explain = (error: unknown) =>
    new Error(`The MCP server ${name} cannot be used: ${messageOf((error as Error).cause ?? error)}`, { cause: error });
  let client: Client | null = null;
  const changes = new Serial();
  const open = () =>
    changes.run(async () => {
      if (client?.transport) return client;
      client = await connect(expanded(spec, context), context);
      tolerateOddParts(client);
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
  const tools = await open()
    .then((live) => listTools(live, name, spec, context.warn))
    .catch(async (error) => {
      await close();
      throw explain(error);
    });

  return {
    definitions: [...tools].map(([own, { description = "", inputSchema }]) => ({
      name: own,
      description,
      parameters: inputSchema,
    })),
    async call({ name: own, input }, signal) {
      const live = await open().catch((error) => Promise.reject(explain(error)));
      // The definition tells the SDK which arguments the server wants repeated in headers.
      const toolDefinition = tools.get(own);
      const result = await live
        .callTool(
          { name: toolDefinition?.name ?? own, arguments: input },
          { toolDefinition, signal, timeout: MAX_TIMER_MS },
        )
        .catch(async (error) => {
          if (!signal.aborted && !isAnswer(error)) await close();
          throw error;
        });
      return { type: "answered", parts: partsOf(result), isError: result.isError ?? false };
    },
    close,
  };
}

/** Whether the server did answer the call. After any other error, the session may be broken. */
function isAnswer(error: unknown): boolean {
  if (!(error instanceof SdkError)) return error instanceof ProtocolError;
  return [SdkErrorCode.InvalidResult, SdkErrorCode.UnsupportedResultType].includes(error.code);
}
