import type { Agent, IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { oneLine } from "@roslin/base";

const MAX_REDIRECTS = 5;
const KEY_HEADERS = ["authorization", "x-api-key"];

/** Many servers close a connection after five idle seconds, and a request sent at that moment would fail. */
const IDLE_MS = 4000;

const agents = new Map<string, Agent>();

interface Outgoing {
  method?: string;
  headers?: Iterable<[string, string]>;
  body?: string;
  signal?: AbortSignal;
}

/** As much of a `Response` as the SDKs use for a streamed reply. */
interface Incoming {
  ok: boolean;
  status: number;
  url: string;
  readonly headers: Headers;
  body: AsyncIterable<Uint8Array>;
  text(): Promise<string>;
}

/**
 * Stands in for `fetch`. Node's own gives up after five minutes without a byte, which a slow model can exceed. The
 * undici package has no such limit, but loading it and its WebAssembly parser slows a run's start by about a tenth.
 */
export async function send(address: string, outgoing: Outgoing = {}, redirects = 0): Promise<Incoming> {
  const url = new URL(address);
  const response = await exchange(url, outgoing);
  const { statusCode: status = 0, headers } = response;
  const keepsMethod =
    status === 307 || status === 308 || (outgoing.body === undefined && status >= 301 && status <= 303);
  if (keepsMethod && headers.location && redirects < MAX_REDIRECTS) {
    response.resume();
    const next = new URL(headers.location, url);
    const kept = [...(outgoing.headers ?? [])].filter(
      ([name]) => next.origin === url.origin || !KEY_HEADERS.includes(name),
    );
    return send(next.href, { ...outgoing, headers: kept }, redirects + 1);
  }

  let parsed: Headers | undefined;
  return {
    ok: status >= 200 && status < 300,
    status,
    url: address,
    get headers() {
      parsed ??= new Headers(Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]));
      return parsed;
    },
    body: chunksOf(response),
    text: () => text(response),
  };
}

async function exchange(url: URL, { method = "GET", headers = [], body, signal }: Outgoing): Promise<IncomingMessage> {
  const { request, Agent } = await (url.protocol === "https:" ? import("node:https") : import("node:http"));
  const agent = agents.get(url.protocol) ?? new Agent({ keepAlive: true, timeout: IDLE_MS });
  agents.set(url.protocol, agent);
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const sent = request(url, { method, agent, headers: Object.fromEntries(headers) }, (begun) => {
      response = begun;
      resolve(begun);
    }).on("error", reject);
    const abort = () => response?.complete || sent.destroy(signal?.reason);
    signal?.addEventListener("abort", abort, { once: true });
    if (signal?.aborted) abort();
    sent.end(body);
  });
}

/** If a reader stops early but the whole response has arrived, the connection is kept for the next request. */
async function* chunksOf(response: IncomingMessage): AsyncGenerator<Uint8Array> {
  try {
    yield* response.iterator({ destroyOnReturn: false });
  } finally {
    if (response.complete) response.resume();
    else response.destroy();
  }
}

/** Makes a GET request, or with `body` a POST, and parses its answer. */
export async function fetchJson<T>(url: string, key: string | null, timeoutMs: number, body?: object): Promise<T> {
  const headers: [string, string][] = key ? [["authorization", `Bearer ${key}`]] : [];
  if (body) headers.push(["content-type", "application/json"]);
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await send(url, { ...post, headers, signal: AbortSignal.timeout(timeoutMs) });
  const answer = await response.text();
  if (response.ok) return JSON.parse(answer) as T;
  // The key is masked before the text is clipped, or the first half of it could remain.
  throw new Error(
    `it answered ${response.status} ${oneLine(key ? answer.replaceAll(key, "[redacted]") : answer, 200)}`,
  );
}
