import type { Endpoint, Manners } from "../endpoint.ts";
import { PRESETS } from "../providers.ts";
import { send } from "../transport.ts";

export function limitFieldOf({ baseUrl }: Endpoint, { limitField }: Manners): NonNullable<Manners["limitField"]> {
  return limitField ?? (baseUrl === PRESETS.openai.baseUrl ? "max_completion_tokens" : "max_tokens");
}

export function withoutRefused<Body extends object>(body: Body, { omitted }: Manners): Body {
  return Object.fromEntries(Object.entries(body).filter(([field]) => !omitted.includes(field))) as Body;
}

/** What both SDKs are made with. They insist on a key, which a server that needs none ignores. */
export function clientOptions({ key, baseUrl, timeoutMs }: Endpoint) {
  return { apiKey: key ?? "none", baseURL: baseUrl, maxRetries: 0, timeout: 2 * timeoutMs, fetch: send as never };
}
