import type { ReplyFault, Usage } from "@roslin/protocol";
import type OpenAI from "openai";
import type { Endpoint } from "../endpoint.ts";
import { isOpenRouter } from "../providers.ts";

// How a reply in either of OpenAI's protocols has ended, and what it has used.

export const CHAT_FAULTS: Record<string, ReplyFault> = { length: "cut", content_filter: "filtered" };

export function earlyEndOf(
  response: Pick<OpenAI.Responses.Response, "status" | "incomplete_details">,
): ReplyFault | null {
  if (response.status !== "incomplete") return null;
  return response.incomplete_details?.reason === "content_filter" ? "filtered" : "cut";
}

/** What gateways add to the usage. With the user's own key at OpenRouter, the provider charges the upstream cost too. */
interface GatewayUsage {
  cache_creation_input_tokens?: number;
  cost?: number;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number };
}

export function chatUsage(usage: OpenAI.CompletionUsage & GatewayUsage, endpoint: Endpoint, isForHour: boolean): Usage {
  const { prompt_tokens: input, completion_tokens: output, cost } = usage;
  const details: { cached_tokens?: number; cache_write_tokens?: number } = usage.prompt_tokens_details ?? {};
  // Some servers leave reasoning out of the completion, and show it only in the total.
  const hidden = Math.max(0, (usage.total_tokens ?? 0) - input - output);
  const written = details.cache_write_tokens ?? usage.cache_creation_input_tokens ?? 0;
  const upstream = (usage.is_byok && usage.cost_details?.upstream_inference_cost) || 0;
  return {
    input,
    output: output + hidden,
    cached: details.cached_tokens ?? 0,
    written,
    writtenForHour: isForHour ? written : 0,
    usd: isOpenRouter(endpoint) && typeof cost === "number" ? cost + upstream : undefined,
  };
}

export function responsesUsage(usage: OpenAI.Responses.ResponseUsage): Usage {
  const details = usage.input_tokens_details;
  return {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cached: details?.cached_tokens ?? 0,
    written: details?.cache_write_tokens ?? 0,
  };
}
