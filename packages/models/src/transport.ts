import { oneLine, unlessAborted } from "@roslin/base";
import type { Agent, Dispatcher } from "undici";

const MAX_REDIRECTS = 5;
const KEY_HEADERS = ["authorization", "x-api-key"];

const AGENT_OPTIONS: Agent.Options = {
  // An abort does not reach a socket that is still connecting, so this is what frees one.
  connectTimeout: 60_000,
  // The callers keep time. A slow model can be silent for longer than undici's default of five minutes.
  headersTimeout: 0,
  bodyTimeout: 0,
  // Many servers close a connection after five idle seconds, and a request sent at that moment would fail.
  keepAliveMaxTimeout: 4000,
};

let agent: Agent | undefined;

interface Init {
  method?: string;
  headers?: Iterable<[string, string]>;
  body?: string;
  signal?: AbortSignal;
}

/**
 * Stands in for `fetch`, and returns as much of a `Response` as the SDKs use for a streamed reply. A real `fetch`, with
 * its web streams, makes each step about 5% slower.
 */
export async function send(address: string, { method = "GET", headers = [], body, signal }: Init = {}) {
  const { Agent, interceptors, request } = await import("undici");
  agent ??= new Agent(AGENT_OPTIONS);
  const url = new URL(address);
  const dispatcher = agent.compose(
    checkHop(url.origin, method, { ...basicAuth(url), ...Object.fromEntries(headers) }),
    interceptors.redirect({ maxRedirections: MAX_REDIRECTS }),
  );
  // undici acts on an abort only once it has connected. It then sends nothing.
  const pending = request(url, { dispatcher, method, body, signal });
  const response = await (signal ? unlessAborted(pending, signal) : pending);
  if (!response) throw signal?.reason;
  return {
    ok: response.statusCode < 300,
    status: response.statusCode,
    url: address,
    headers: new Headers(Object.entries(response.headers).map(([name, value]) => [name, String(value)])),
    body: response.body,
    text: () => response.body.text(),
  };
}

/** Runs for the request and for each redirect. Keys go only to `origin`, and a POST is never turned into a GET. */
function checkHop(
  origin: string,
  method: string,
  headers: Record<string, string>,
): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (hop, handler) => {
    if (hop.method !== method) throw new Error(`it redirects to ${hop.origin}${hop.path}`);
    const allowed = Object.entries(headers).filter(([name]) => hop.origin === origin || !KEY_HEADERS.includes(name));
    return dispatch({ ...hop, headers: allowed.flat() }, handler);
  };
}

/** undici ignores the user name and password in a URL. */
function basicAuth({ username, password }: URL): Record<string, string> {
  const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`));
  return username || password ? { authorization: `Basic ${credentials.toString("base64")}` } : {};
}

/** Makes a GET request, or with `body` a POST, and parses its answer. */
export async function fetchJson<T>(url: string, key: string | null, timeoutMs: number, body?: object): Promise<T> {
  const headers: [string, string][] = key ? [["authorization", `Bearer ${key}`]] : [];
  if (body) headers.push(["content-type", "application/json"]);

  // Loaded before the timer starts, so that a busy machine does not spend the server's time on it.
  await import("undici");
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await send(url, { ...post, headers, signal: AbortSignal.timeout(timeoutMs) });
  const text = await response.text();
  if (response.ok) return JSON.parse(text) as T;
  // The key is masked before the text is clipped, or the first half of it could remain.
  throw new Error(`it answered ${response.status} ${oneLine(key ? text.replaceAll(key, "[redacted]") : text, 200)}`);
}
