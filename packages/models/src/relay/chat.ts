import type { Usage } from "@roslin/protocol";
import type OpenAI from "openai";
import { ReplyAssembler } from "../adapters/chat-reply.ts";
import { effortField, limitFieldOf } from "../adapters/fields.ts";
import { CHAT_FAULTS, chatUsage } from "../adapters/openai-endings.ts";
import { streamError } from "../errors.ts";
import type { Json, Relay } from "./protocol.ts";

export const chat: Relay = {
  path: "/chat/completions",
  fields: `messages tools tool_choice parallel_tool_calls stream stop temperature top_p seed frequency_penalty
    presence_penalty response_format reasoning_effort verbosity prompt_cache_key`.split(/\s+/),
  isLocalTool: ({ type }) => type === "function" || type === "custom",
  limitOf: (body) => body.max_completion_tokens ?? body.max_tokens,
  complete: (body, endpoint, { maxOutput, effort, capabilities }) => ({
    ...body,
    ...effortField(endpoint, effort),
    ...(body.stream === true && { stream_options: { include_usage: true } }),
    [limitFieldOf(endpoint, capabilities)]: maxOutput,
  }),
  reader(endpoint) {
    const reply = new ReplyAssembler();
    let usage: Usage | null = null;
    let finish: string | null | undefined;
    const add = (event: Json) => {
      if (event.error) throw streamError(event.error);
      const chunk = event as Partial<OpenAI.ChatCompletionChunk>;
      const [choice] = chunk.choices ?? [];
      if (chunk.usage) usage = chatUsage(chunk.usage, endpoint, false);
      finish = choice?.finish_reason || finish;
      return reply.add(choice?.delta ?? {}).all;
    };
    return {
      add,
      addWhole: add,
      usage: () => usage,
      fault: () => (finish && finish !== "error" ? (CHAT_FAULTS[finish] ?? null) : undefined),
    };
  },
};
