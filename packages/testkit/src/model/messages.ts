import type { IncomingHttpHeaders } from "node:http";
import {
  argumentsOf,
  CallResultRules,
  type ProviderProtocol,
  pieces,
  Refusal,
  requirePlainSchema,
  requireThat,
  requireValidMarks,
  signWithPrefix,
  USAGE,
} from "./script.ts";

type Block =
  | { type: "text"; text: string }
  | { type: "image"; source: { media_type: string; data: string } }
  | { type: "thinking"; thinking: string; signature: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; content: string | Block[] };

interface Body {
  model: string;
  max_tokens: number;
  system?: Block[];
  messages: { role: string; content: Block[] }[];
  tools?: { name: string; input_schema: { type: string } }[];
  thinking?: { type: string; display?: string; budget_tokens?: number };
  output_config?: { effort?: string };
  temperature?: number;
}

const MAX_IMAGE_CHARS = 5 * 1024 * 1024;

/** Thinking is signed together with the first `count` messages, which came before it. */
function sign(thinking: string, { tools, system, messages }: Body, count: number): string {
  return signWithPrefix(thinking, [tools, system, messages.slice(0, count)]);
}

function versionOf({ model }: Body): number {
  return Number(/^claude-[a-z]+-(\d(?:-\d\b)?)/.exec(model)?.[1]?.replace("-", "."));
}

/** What each of Anthropic's models accepts. A model with any other name accepts all of it. */
function requireValidSettings(body: Body, headers: IncomingHttpHeaders): void {
  const { model, max_tokens: limit, thinking, output_config: config } = body;
  const version = versionOf(body);
  const most = version < 4.6 ? 64_000 : 128_000;
  if (limit > most)
    throw new Refusal(
      `max_tokens: ${limit} > ${most}, which is the maximum allowed number of output tokens for ${model}`,
    );
  const mustThink = /fable|mythos/.test(model) || (version >= 5.5 && !model.includes("haiku"));
  const takes: Record<string, boolean> = {
    adaptive: !(version < 4.6),
    enabled: !(version >= 4.7),
    disabled: !mustThink,
    between_tools: model.includes("sonnet") && version >= 5.5,
  };
  requireThat(!thinking || takes[thinking.type], `"thinking.type.${thinking?.type}" is not supported for this model`);
  const budget = thinking?.budget_tokens;
  requireThat(
    budget === undefined || (budget >= 1024 && budget < limit),
    "budget_tokens must be from 1024 to max_tokens",
  );
  const isOn = thinking?.type === "adaptive" || thinking?.type === "enabled";
  requireThat(!isOn || body.temperature === undefined, "temperature may not be set while thinking is on");
  requireThat(isOn || !thinking?.display, "display is valid only while thinking is on");
  const displays = [
    "summarized",
    "omitted",
    headers["anthropic-beta"]?.includes("thinking-display-updates") && "updates",
  ];
  requireThat(!thinking?.display || displays.includes(thinking.display), "that display needs a beta header");
  const efforts = version < 4.5 ? [] : ["low", "medium", "high", "xhigh", "max"];
  requireThat(!config?.effort || efforts.includes(config.effort), `this model does not support that effort`);
}

/** Anthropic's Messages API. */
export const messages: ProviderProtocol = {
  read(body: Body, headers) {
    const { max_tokens: maxTokens, system = [], tools = [] } = body;
    const messages = body.messages.filter(({ role }) => role !== "system");
    requireThat(maxTokens > 0, "max_tokens is required");
    requireValidSettings(body, headers);
    for (const [at, { input_schema: schema }] of tools.entries()) {
      requireThat(schema.type === "object", "an input schema must be of an object");
      requirePlainSchema(schema, `tools.${at}.custom.input_schema`);
    }
    requireThat(messages.length % 2 === 1, "a history must end with a user message");
    const blocks = [...system, ...messages.flatMap(({ content }) => content)];
    requireValidMarks(blocks);
    const inner = blocks.flatMap((block) =>
      block.type === "tool_result" && Array.isArray(block.content) ? block.content : block,
    );
    requireThat(
      inner.every((block) => block.type !== "text" || block.text.trim()),
      "a text block may not be blank",
    );
    const images = inner.flatMap((block) =>
      block.type === "image" ? { mediaType: block.source.media_type, data: block.source.data } : [],
    );
    requireThat(
      images.length <= 100 && images.every(({ data }) => data.length <= MAX_IMAGE_CHARS),
      "too many images, or one exceeds 5 MB",
    );
    const rules = new CallResultRules();
    for (const [at, { role, content }] of messages.entries()) {
      requireThat(role === (at % 2 === 0 ? "user" : "assistant"), "roles must alternate, starting with user");
      requireThat(content.length > 0, "a message may not be empty");
      for (const block of content) {
        if (block.type === "tool_result") rules.answered(block.tool_use_id);
        if (block.type === "text" && role === "user") rules.settled();
        if (block.type === "thinking")
          requireThat(
            block.signature === sign(block.thinking, body, at),
            "a thinking block, or what came before it, was changed",
          );
        if (block.type === "tool_use") {
          rules.called(block.id, block.name);
          requireThat(block.input?.constructor === Object, "a call's input must be an object");
        }
      }
      if (role === "user") rules.settled();
    }
    const textOf = (block: Block): string => {
      if (block.type !== "tool_result") return block.type === "text" ? block.text : "";
      return Array.isArray(block.content) ? block.content.map(textOf).join("") : block.content;
    };
    return {
      step: (messages.length + 1) / 2,
      system: system.map(textOf).join(""),
      images,
      heard: messages.filter(({ role }) => role === "user").flatMap(({ content }) => content.map(textOf)),
      news: messages.at(-1)?.content.map(textOf).join("\n") ?? "",
      tools: tools.map(({ name }) => name),
    };
  },

  *events({ text, thinking: thought, calls = [], cut, refusal, broken, usage = USAGE }, newId, body: Body) {
    // From version 4.7 on, the text of thinking is left out unless it is asked for.
    const isOmitted = versionOf(body) >= 4.7 && body.thinking?.type !== "between_tools" && !body.thinking?.display;
    const thinking = isOmitted ? "" : (thought ?? "");
    const event = (type: string, fields: object = {}) =>
      `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
    const blocks: [start: object, deltas: object[]][] = [];
    if (thought) {
      const deltas = pieces(thinking).map((piece) => ({ type: "thinking_delta", thinking: piece }));
      blocks.push([
        { type: "thinking", thinking: "", signature: "" },
        [...deltas, { type: "signature_delta", signature: sign(thinking, body, body.messages.length) }],
      ]);
    }
    if (text)
      blocks.push([{ type: "text", text: "" }, pieces(text).map((piece) => ({ type: "text_delta", text: piece }))]);
    for (const called of calls) {
      const deltas = pieces(argumentsOf(called)).map((piece) => ({ type: "input_json_delta", partial_json: piece }));
      blocks.push([{ type: "tool_use", id: newId(), name: called.name, input: {} }, deltas]);
    }

    const { input = 0, cached = 0, written = 0, writtenForHour = 0 } = usage ?? {};
    const counts = {
      input_tokens: input - cached - written,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: written,
      cache_creation: {
        ephemeral_5m_input_tokens: written - writtenForHour,
        ephemeral_1h_input_tokens: writtenForHour,
      },
    };
    yield event("message_start", {
      message: { role: "assistant", content: [], usage: { ...counts, output_tokens: 0 } },
    });
    for (const [index, [start, deltas]] of blocks.entries()) {
      yield event("content_block_start", { index, content_block: start });
      for (const delta of deltas) yield event("content_block_delta", { index, delta });
      yield event("content_block_stop", { index });
    }
    if (broken) return;
    const reason = refusal ? "refusal" : cut ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
    yield event("message_delta", {
      delta: { stop_reason: reason, stop_details: refusal ?? null },
      usage: { output_tokens: usage?.output ?? 0 },
    });
    yield event("message_stop");
  },
};
