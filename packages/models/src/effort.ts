import type { Effort } from "@roslin/protocol";
import type { Capabilities, Endpoint } from "./endpoint.ts";

/** No two models take the same levels. These are the ones to try for each effort, closest first. */
const LEVELS: Record<Effort, string[]> = {
  none: ["none", "minimal", "low"],
  low: ["low"],
  medium: ["medium"],
  high: ["high"],
  max: ["max", "xhigh", "high"],
};

/** A model refuses these parameters while it reasons, or they say how it is to reason. */
const RULES_OUT_DEFAULT = ["temperature", "top_p", "top_k", "thinking", "reasoning", "reasoning_effort"];

/** The level of effort to send, in the provider's words. Null leaves it to the model. */
export function levelFor(endpoint: Endpoint, { refusedEfforts }: Capabilities, override?: Effort): string | null {
  const effort = override ?? endpoint.profile.effort ?? defaultEffort(endpoint);
  return (effort && LEVELS[effort].find((level) => !refusedEfforts.includes(level))) ?? null;
}

/** Left to themselves, some of Anthropic's and OpenAI's models do not reason at all. */
function defaultEffort({ family, params }: Endpoint): Effort | null {
  if (RULES_OUT_DEFAULT.some((name) => name in params)) return null;
  if (family.maker === "anthropic") return family.version >= 4.6 ? "high" : null;
  return family.maker === "openai" ? "medium" : null;
}
