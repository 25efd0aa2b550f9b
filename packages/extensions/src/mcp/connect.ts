import { existsSync } from "node:fs";
import {
  Client,
  type FetchLike,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
  UnsupportedProtocolVersionError,
  type VersionNegotiationOptions,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { MAX_TIMER_MS, messageOf, oneLine, settlesWithin, tailOf } from "@roslin/base";
import type { McpServer } from "@roslin/protocol";
import { type Env, httpFetch, installedVersion, pick, plainEnvironment } from "@roslin/system";
import type { ExtensionContext } from "../context.ts";

/** The time that a server has to start, and again to list its tools. `npx` may have to fetch it first. */
export const CONNECT_MS = 120_000;
/** Some older programs never answer a request that they do not know. This is how long they delay their clone. */
const STDIO_PROBE_MS = 3000;
/** A result may hold a photograph, and repeat it in `structuredContent`. */
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
/**
 * Each request gets a new connection. A server that was slow to be scheduled can close an idle connection with a
 * request already in it, and that request cannot safely be repeated, since a tool may have run.
 */
const NO_KEEP_ALIVE = { connection: "close" };

/** Given its own class, the SDK starts every server twice, once only to probe it. It probes a subclass in place. */
class SingleProcessTransport extends StdioClientTransport {}

/** Connects with the 2026-07-28 revision of the protocol if the server has it, and otherwise with an older one. */
export function connect(server: McpServer, context: ExtensionContext): Promise<Client> {
  return server.type === "stdio" ? connectToProgram(server, context) : connectToUrl(server, context.env);
}

async function connectToProgram(
  server: McpServer & { type: "stdio" },
  { env, workspace, home }: ExtensionContext,
): Promise<Client> {
  let stderr = "";
  const newTransport = () => {
    const transport = new SingleProcessTransport({
      command: server.command,
      args: server.args,
      // The goal may have been written on another machine.
      cwd: [server.cwd, workspace].find((folder) => folder && existsSync(folder)) ?? home.folder("tools"),
      env: { ...pick(plainEnvironment(env), () => true), ...server.env },
      stderr: "pipe",
      maxBufferSize: MAX_MESSAGE_BYTES,
    });
    stderr = "";
    transport.stderr?.on("data", (chunk: Buffer) => {
      stderr = tailOf(stderr + chunk, 400);
    });
    return transport;
  };
  return negotiate(newTransport, STDIO_PROBE_MS).catch((error) =>
    Promise.reject(new Error(`${messageOf(error)}${stderr && ` (${oneLine(stderr, 400)})`}`)),
  );
}

async function connectToUrl(server: Exclude<McpServer, { type: "stdio" }>, env: Env): Promise<Client> {
  const url = new URL(server.url);
  const send = async (address: string | URL, init?: RequestInit) => {
    const response = await httpFetch(address, { ...(init as object) }, env);
    // Some older servers accept a request that they do not know, and the SDK would wait for its answer.
    const isIgnored = response.status === 202 && new Headers(init?.headers).get("mcp-method") === "server/discover";
    return isIgnored ? new Response(null, { status: 400 }) : response;
  };
  const options = { fetch: send as FetchLike, requestInit: { headers: { ...NO_KEEP_ALIVE, ...server.headers } } };
  const overSse = () => connectOver(new SSEClientTransport(url, options), { mode: "legacy" });
  if (server.type === "sse") return overSse();
  return negotiate(() => new StreamableHTTPClientTransport(url, options), CONNECT_MS).catch((error) => {
    const status = error instanceof SdkHttpError ? error.status : 0;
    if (server.type === "auto" && [400, 404, 405].includes(status)) return overSse();
    if (![401, 403].includes(status)) throw error;
    throw new Error(`it refused access with HTTP ${status}. Give it a valid token under "headers"`);
  });
}

/** The SDK asks which revisions the server has, and takes an error or silence to mean an older one. */
async function negotiate(newTransport: () => Transport, probeMs: number): Promise<Client> {
  try {
    return await connectOver(newTransport(), { mode: "auto", probe: { timeoutMs: probeMs } });
  } catch (error) {
    // The server has only the new revision, and was silent because it was still starting.
    if (error instanceof UnsupportedProtocolVersionError) return connectOver(newTransport(), { mode: "auto" });
    // Some older servers crash at the question.
    const crashes = [SdkErrorCode.EraNegotiationFailed, SdkErrorCode.ConnectionClosed, SdkErrorCode.NotConnected];
    if (error instanceof SdkError && crashes.includes(error.code))
      return connectOver(newTransport(), { mode: "legacy" });
    throw error;
  }
}

async function connectOver(transport: Transport, versionNegotiation: VersionNegotiationOptions): Promise<Client> {
  // With no logger, the SDK would write to the worker's console.
  const client = new Client({ name: "roslin", version: installedVersion() }, { versionNegotiation, logger: {} });
  const connecting = client.connect(transport, { timeout: MAX_TIMER_MS });
  try {
    // The SDK's timeout counts sleep, and does not cover an event stream that never opens.
    if (!(await settlesWithin(connecting, CONNECT_MS))) throw new Error("it did not answer in time");
    await connecting;
    return client;
  } catch (error) {
    await transport.close();
    throw error;
  }
}
