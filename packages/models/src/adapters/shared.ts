import { createHash } from "node:crypto";
import { MAX_TIMER_MS, memoize } from "@roslin/base";
import type { ModelRequest } from "@roslin/protocol";
import type { AdapterCall, Capabilities, Endpoint } from "../endpoint.ts";
import { PRESETS } from "../providers.ts";
import { send } from "../transport.ts";

export function limitFieldOf(
  { baseUrl, profile }: Endpoint,
  { limitField }: Capabilities,
): NonNullable<Capabilities["limitField"]> {
  const isOpenAi = baseUrl === PRESETS.openai.baseUrl || profile.provider === "azure";
  return limitField ?? (isOpenAi ? "max_completion_tokens" : "max_tokens");
}

export function withoutRefused<Body extends object>(body: Body, { omitted }: Capabilities): Body {
  return Object.fromEntries(Object.entries(body).filter(([field]) => !omitted.includes(field))) as Body;
}

/** The options for both SDKs' clients. They require a key, so a server that needs none is sent a placeholder. */
export function clientOptions({ key, baseUrl, headers }: Endpoint) {
  return {
    apiKey: key ?? "none",
    baseURL: baseUrl,
    defaultHeaders: headers,
    maxRetries: 0,
    timeout: MAX_TIMER_MS,
    fetch: sendWatched as never,
  };
}

/** The options for one request of either SDK, which passes `fetchOptions` on to `sendWatched`. */
export function requestOptions({ headers, signal, onBytes }: AdapterCall) {
  return { headers, signal, fetchOptions: { onBytes } as never };
}

async function sendWatched(url: string, init: Parameters<typeof send>[1] & Pick<AdapterCall, "onBytes">) {
  const response = await send(url, init);
  async function* watched() {
    for await (const bytes of response.body) {
      init.onBytes();
      yield bytes;
    }
  }
  return { ...response, body: watched() };
}

/** The system prompt, cut after the part that siblings share. */
export function systemParts({ system, sharedLength = system.length }: ModelRequest): string[] {
  const parts = [system.slice(0, sharedLength), system.slice(sharedLength)];
  return parts.every((part) => part.trim()) ? parts : [system];
}

/** Names the start of a request that siblings share: its tools, and the first part of its system prompt. */
export const sharedPrefixKey = memoize((request: ModelRequest): string => {
  const prefix = JSON.stringify([request.tools, systemParts(request)[0]]);
  return createHash("sha256").update(prefix).digest("hex").slice(0, 32);
});

/** Anthropic's mark for a place up to which a request is to be cached. OpenRouter and other gateways pass it on. */
export function cacheMark({ mayIdle }: ModelRequest, { omitted }: Capabilities) {
  if (omitted.includes("cache_control")) return {};
  const isLong = mayIdle && !omitted.includes("ttl");
  return { cache_control: { type: "ephemeral" as const, ...(isLong && { ttl: "1h" as const }) } };
}
