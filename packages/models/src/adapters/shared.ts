import type { Capabilities, Endpoint } from "../endpoint.ts";
import { PRESETS } from "../providers.ts";
import { send } from "../transport.ts";

export function limitFieldOf(
  { baseUrl }: Endpoint,
  { limitField }: Capabilities,
): NonNullable<Capabilities["limitField"]> {
  return limitField ?? (baseUrl === PRESETS.openai.baseUrl ? "max_completion_tokens" : "max_tokens");
}

export function withoutRefused<Body extends object>(body: Body, { omitted }: Capabilities): Body {
  return Object.fromEntries(Object.entries(body).filter(([field]) => !omitted.includes(field))) as Body;
}

/** The options for both SDKs' clients. They require a key, so a server that needs none is sent a placeholder. */
export function clientOptions({ key, baseUrl, timeoutMs }: Endpoint) {
  return { apiKey: key ?? "none", baseURL: baseUrl, maxRetries: 0, timeout: 2 * timeoutMs, fetch: send as never };
}
