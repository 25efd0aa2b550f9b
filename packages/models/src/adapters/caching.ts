import { createHash } from "node:crypto";
import { memoize } from "@roslin/base";
import type { ModelRequest } from "@roslin/protocol";
import type { Capabilities } from "../endpoint.ts";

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
