import type Anthropic from "@anthropic-ai/sdk";
import type { ReplyFault } from "@roslin/protocol";
import { ReplyAssembler } from "../adapters/anthropic-reply.ts";
import { streamError } from "../errors.ts";
import type { Relay } from "./protocol.ts";

const FAULTS: Record<string, ReplyFault> = {
  max_tokens: "cut",
  refusal: "filtered",
  model_context_window_exceeded: "unfinished",
  pause_turn: "unfinished",
};
const MIN_THINKING_TOKENS = 1024;

export const messages: Relay = {
  path: "/messages",
  fields: `messages system tools tool_choice stream stop_sequences temperature top_p top_k thinking output_config
    output_format cache_control`.split(/\s+/),
  isLocalTool: ({ type }) => /^(custom$|(bash|text_editor|memory|computer)_\d)/.test(String(type ?? "custom")),
  limitOf: (body) => body.max_tokens,
  complete({ thinking, ...body }, _endpoint, { maxOutput, effort }) {
    // The limit on a reply has to be higher than that on its thinking.
    const asked = Object(thinking).budget_tokens;
    const budget = asked < maxOutput ? asked : Math.floor(maxOutput / 2);
    const fitted = budget >= MIN_THINKING_TOKENS ? { ...Object(thinking), budget_tokens: budget } : undefined;
    return {
      ...body,
      ...(effort && { output_config: { ...Object(body.output_config), effort } }),
      thinking: asked === undefined ? thinking : fitted,
      max_tokens: maxOutput,
    };
  },
  reader() {
    const reply = new ReplyAssembler();
    const add = (event: object) => reply.add(event as Anthropic.RawMessageStreamEvent);
    return {
      add(event) {
        if (event.type === "error") throw streamError(event.error);
        return add(event);
      },
      addWhole: (whole) => add({ type: "message_delta", delta: whole, usage: whole.usage }),
      usage: () => (reply.stop ? reply.usage() : { ...reply.usage(), output: 0 }),
      fault: () => (reply.stop ? (FAULTS[reply.stop] ?? null) : undefined),
    };
  },
};
