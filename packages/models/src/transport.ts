import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";

const MAX_REDIRECTS = 5;
const KEYS = ["authorization", "x-api-key"];

interface Outgoing {
  method?: string;
  headers?: Iterable<[string, string]>;
  body?: string;
  signal?: AbortSignal;
}

/** As much of a `Response` as the SDKs use. */
export interface Incoming {
  ok: boolean;
  status: number;
  url: string;
  readonly headers: Headers;
  body: AsyncIterable<Uint8Array>;
  text(): Promise<string>;
}

/**
 * Stands in for `fetch`. Node's own takes more time than the rest of a step, and gives up after five minutes without a
 * byte whatever it is told, which a slow model can exceed.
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
    const kept = [...(outgoing.headers ?? [])].filter(([name]) => next.origin === url.origin || !KEYS.includes(name));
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
  const { request } = await (url.protocol === "https:" ? import("node:https") : import("node:http"));
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const sent = request(url, { method, headers: Object.fromEntries(headers) }, (begun) => {
      response = begun;
      resolve(begun);
    }).on("error", reject);
    const abort = () => response?.complete || sent.destroy(signal?.reason);
    signal?.addEventListener("abort", abort, { once: true });
    if (signal?.aborted) abort();
    sent.end(body);
  });
}

/** A reader that stops at the last event leaves the connection to be used again, if the rest has already come. */
async function* chunksOf(response: IncomingMessage): AsyncGenerator<Uint8Array> {
  try {
    yield* response.iterator({ destroyOnReturn: false });
  } finally {
    if (response.complete) response.resume();
    else response.destroy();
  }
}
