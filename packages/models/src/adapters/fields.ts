import type { Capabilities, Endpoint } from "../endpoint.ts";
import { isOpenRouter, PRESETS } from "../providers.ts";

// The fields of a request that servers name differently, or refuse.

export function limitFieldOf(
  { baseUrl, profile }: Endpoint,
  { limitField }: Capabilities,
): NonNullable<Capabilities["limitField"]> {
  const isOpenAi = baseUrl === PRESETS.openai.baseUrl || profile.provider === "azure";
  return limitField ?? (isOpenAi ? "max_completion_tokens" : "max_tokens");
}

/** How a request of Chat Completions asks for an effort. */
export function effortField(endpoint: Endpoint, effort: string | null): object {
  if (!effort) return {};
  return isOpenRouter(endpoint) ? { reasoning: { effort } } : { reasoning_effort: effort };
}

export function withoutRefused<Body extends object>(body: Body, { omitted }: Capabilities): Body {
  return Object.fromEntries(Object.entries(body).filter(([field]) => !omitted.includes(field))) as Body;
}
