import { unlessAborted } from "@roslin/base";
import { dispatcherFor } from "@roslin/system";
import type { Dispatcher } from "undici";

const MAX_REDIRECTS = 5;
/** Any other header may hold a key, since a model's profile can add its own. */
const HARMLESS_HEADERS = ["content-type", "accept"];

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
  const { interceptors, request } = await import("undici");
  // Only a worker calls models. Its own environment has the user's proxy, and nothing from an untrusted `.env`.
  const client = await dispatcherFor(process.env);
  const url = new URL(address);
  const dispatcher = client.compose(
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

/** Runs for the request and for each redirect. Headers go only to `origin`, and a POST is never turned into a GET. */
function checkHop(
  origin: string,
  method: string,
  headers: Record<string, string>,
): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (hop, handler) => {
    if (hop.method !== method) throw new Error(`it redirects to ${hop.origin}${hop.path}`);
    const isAllowed = (name: string) => hop.origin === origin || HARMLESS_HEADERS.includes(name.toLowerCase());
    const allowed = Object.entries(headers).filter(([name]) => isAllowed(name));
    return dispatch({ ...hop, headers: allowed.flat() }, handler);
  };
}

/** undici ignores the user name and password in a URL. */
function basicAuth({ username, password }: URL): Record<string, string> {
  const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`));
  return username || password ? { authorization: `Basic ${credentials.toString("base64")}` } : {};
}
