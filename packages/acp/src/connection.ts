import { Readable, type Writable } from "node:stream";
import {
  type AnyMessage,
  type ClientConnection,
  client,
  type InitializeRequest,
  type InitializeResponse,
  type McpServer,
  type NewSessionResponse,
  ndJsonStream,
  PROTOCOL_VERSION,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
} from "@agentclientprotocol/sdk";
import { messageOf, oneLine } from "@roslin/base";
import { installedVersion } from "@roslin/system";
import { guarded } from "./guarded.ts";

/** How the SDK answers a line that is no message. */
const NO_MESSAGE = /^\{"jsonrpc":"2.0","id":null,"error"/;

export interface Listener {
  onUpdate(update: SessionUpdate): void;
  onPermission(request: RequestPermissionRequest): Promise<RequestPermissionResponse>;
  onMessage(): void;
  /** It has written something that is not of the protocol. `text` is what it wrote last. */
  onStray(text: string): void;
}

/** Roslin offers an agent no files and no terminals, since it has the sandbox's. */
export function connect(streams: { stdin: Writable; stdout: Readable }, listener: Listener): ClientConnection {
  let last = Buffer.alloc(0);
  const onStray = () => listener.onStray(oneLine(last.toString(), 200));
  const input = Readable.toWeb(
    guarded(streams.stdout, streams.stdin).map((chunk) => {
      last = chunk.subarray(0, 1000);
      return chunk;
    }),
  );
  const output = new WritableStream<Uint8Array>({
    write(line) {
      if (NO_MESSAGE.test(Buffer.from(line.subarray(0, 50)).toString())) onStray();
      else streams.stdin.write(line);
    },
  });
  const { readable, writable } = ndJsonStream(output, input as ReadableStream<Uint8Array>);
  const messages = new TransformStream<AnyMessage, AnyMessage>({
    transform(message, controller) {
      if (message.jsonrpc !== "2.0") return onStray();
      listener.onMessage();
      controller.enqueue(message);
    },
  });
  return client({ name: "roslin" })
    .onNotification("session/update", ({ params }) => listener.onUpdate(params.update))
    .onRequest("session/request_permission", ({ params }) => listener.onPermission(params))
    .connect({ readable: readable.pipeThrough(messages), writable });
}

/** Opens the `earlier` session if the agent can, and otherwise a new one. */
export async function openSession(
  { agent }: ClientConnection,
  earlier: string | null,
  { title, ...settings }: { title: string; cwd: string; mcpServers: McpServer[] },
  hasReplayed: () => boolean,
): Promise<{ session: string; isResumed: boolean }> {
  const clientInfo = { name: "roslin", version: installedVersion() };
  const greeting = await agent.request<InitializeResponse, InitializeRequest>("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientInfo,
    // The extension is Zed's. Without it, some agents leave a command's output out.
    clientCapabilities: { session: { notices: {} }, _meta: { terminal_output: true } },
  });
  if (greeting.protocolVersion !== PROTOCOL_VERSION)
    throw new Error(
      `it speaks version ${greeting.protocolVersion} of the protocol, and Roslin version ${PROTOCOL_VERSION}`,
    );
  const { sessionCapabilities, loadSession } = greeting.agentCapabilities ?? {};
  if (earlier !== null && (loadSession || sessionCapabilities?.resume)) {
    const opening = agent.request(loadSession ? "session/load" : "session/resume", { ...settings, sessionId: earlier });
    const isOpen = await opening.then(() => true).catch(() => false);
    // Some agents load an empty session in place of one that they have lost. Only the replay tells the two apart.
    if (isOpen) return { session: earlier, isResumed: !loadSession || hasReplayed() };
  }
  const { sessionId } = await agent.request<NewSessionResponse>("session/new", settings);
  if (typeof sessionId !== "string") throw new Error("it gave its session no id");
  // An agent would otherwise ask the model for a title.
  if (sessionCapabilities?.title) await agent.request("session/set_title", { sessionId, title }).catch(() => {});
  return { session: sessionId, isResumed: false };
}

/** An agent often answers only "Internal error", and puts the cause in the error's data. */
export function describeError(error: unknown): string {
  const { data } = Object(error);
  const detail = Object(data).message ?? Object(data).details ?? data;
  const text = typeof detail === "string" ? detail : JSON.stringify(detail);
  return oneLine([messageOf(error), text].filter(Boolean).join(": "), 400);
}
