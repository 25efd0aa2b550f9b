import type { Endpoint, Manners } from "../endpoint.ts";
import { PRESETS } from "../providers.ts";

/** Node's own `fetch` gives up after this long without a byte, whatever it is told. */
const FETCH_PATIENCE_MS = 300_000;

export function limitFieldOf({ baseUrl }: Endpoint, { limitField }: Manners): NonNullable<Manners["limitField"]> {
  return limitField ?? (baseUrl === PRESETS.openai.baseUrl ? "max_completion_tokens" : "max_tokens");
}

export function withoutRefused<Body extends object>(body: Body, { omitted }: Manners): Body {
  return Object.fromEntries(Object.entries(body).filter(([field]) => !omitted.includes(field))) as Body;
}

let patientFetch: Promise<typeof fetch> | undefined;

/** What both SDKs are made with. They insist on a key, which a server that needs none ignores. */
export async function clientOptions({ key, baseUrl, timeoutMs }: Endpoint) {
  const options = { apiKey: key ?? "none", baseURL: baseUrl, maxRetries: 0, timeout: 2 * timeoutMs };
  if (timeoutMs < FETCH_PATIENCE_MS) return options;
  patientFetch ??= import("undici").then(({ default: undici }) => {
    const dispatcher = new undici.Agent({ headersTimeout: 0, bodyTimeout: 0 });
    return (url, init) =>
      undici.fetch(url as string, { ...(init as object), dispatcher }) as unknown as Promise<Response>;
  });
  return { ...options, fetch: await patientFetch };
}
