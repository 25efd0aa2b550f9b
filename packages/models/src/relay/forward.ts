import { oneLine, parsedOrText } from "@roslin/base";
import { assistantMessage, type ModelReply } from "@roslin/protocol";
import { readAtMost } from "@roslin/system";
import { withoutRefused } from "../adapters/fields.ts";
import type { AdapterCall, Endpoint } from "../endpoint.ts";
import { brokenStream } from "../errors.ts";
import { send } from "../transport.ts";
import type { Json, ReplyReader } from "./protocol.ts";
import { RELAYS, type RelayedRequest } from "./request.ts";

const MAX_REPLY_BYTES = 64 * 1024 * 1024;
const ANTHROPIC_VERSION = "2023-06-01";

/** Where a reply goes. `begin` is called once, and only for a reply that the provider has begun without an error. */
export interface ReplySink {
  begin(contentType: string): void;
  hasBegun(): boolean;
  write(text: string): void;
}

/** Sends an agent's request to the provider, and passes the reply on as it comes. Only its usage and its fault are returned. */
export async function forward(
  endpoint: Endpoint,
  { protocol, body: given, betas }: RelayedRequest,
  sink: ReplySink,
  call: AdapterCall,
): Promise<ModelReply> {
  const relay = RELAYS[protocol];
  const completed = relay.complete({ ...given, ...endpoint.params }, endpoint, call);
  const body = withoutRefused({ ...completed, model: endpoint.id }, call.capabilities);
  const isAnthropic = protocol === "messages";
  const headers = {
    "content-type": "application/json",
    ...(isAnthropic
      ? { "anthropic-version": ANTHROPIC_VERSION }
      : { authorization: `Bearer ${endpoint.key ?? "none"}` }),
    ...(isAnthropic && betas && { "anthropic-beta": betas }),
    ...endpoint.headers,
    ...call.headers,
  };
  const base = isAnthropic ? endpoint.baseUrl.replace(/(\/v1)?$/, "/v1") : endpoint.baseUrl;
  call.onSend(body);
  const init = { method: "POST", headers: Object.entries(headers), body: JSON.stringify(body), signal: call.signal };
  const response = await send(base + relay.path, init);

  const reader = relay.reader(endpoint);
  const isComplete = () => reader.fault() !== undefined;
  const type = response.headers.get("content-type") ?? "application/json";
  if (response.ok && type.includes("text/event-stream")) {
    // An agent may hang up as soon as it has the last event.
    await passStream(response.body, reader, sink, call).catch((error) => isComplete() || Promise.reject(error));
    if (!isComplete()) throw brokenStream(endpoint);
  } else {
    const text = String(await readAtMost(response.body, MAX_REPLY_BYTES));
    const whole = parsedOrText(text);
    if (!response.ok) throw httpError(response.status, response.headers, whole);
    call.onChunk(text.slice(0, call.maxOutput));
    reader.addWhole(Object(whole));
    sink.begin(type);
    sink.write(text);
  }
  return { message: assistantMessage(""), fault: reader.fault() ?? null, usage: reader.usage() };
}

/** Nothing is passed on before the first event has been read, so a request that fails there can be made again. */
async function passStream(body: AsyncIterable<Buffer>, reader: ReplyReader, sink: ReplySink, call: AdapterCall) {
  const decoder = new TextDecoder();
  let [rest, unsent, bytes] = ["", "", 0];
  for await (const chunk of body) {
    call.onBytes();
    bytes += chunk.length;
    if (bytes > MAX_REPLY_BYTES) throw new Error("its reply is too large");
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) {
      const event = line.startsWith("data:") ? parsedOrText(line.slice("data:".length)) : null;
      if (typeof event === "object" && event) {
        call.onChunk(reader.add(event as Json));
        if (!sink.hasBegun()) sink.begin("text/event-stream");
      }
      unsent += `${line}\n`;
    }
    if (!sink.hasBegun()) continue;
    sink.write(unsent);
    unsent = "";
  }
}

/** In the shape of the SDKs' own errors, so that it is classified in the same way. */
function httpError(status: number, headers: Headers, body: unknown): Error {
  const { error = body } = Object(body);
  const message = Object(error).message ?? (typeof error === "string" ? error : JSON.stringify(error));
  return Object.assign(new Error(`${status} ${oneLine(String(message), 2000)}`), { status, headers, error });
}
