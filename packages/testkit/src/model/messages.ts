import {
  argumentsOf,
  CallResultRules,
  type ProviderProtocol,
  pieces,
  requireThat,
  signatureOf,
  USAGE,
} from "./script.ts";

type Block =
  | { type: "text"; text: string }
  | { type: "thinking"; thinking: string; signature: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; content: string };

interface Body {
  max_tokens: number;
  system: string;
  messages: { role: string; content: Block[] }[];
  tools?: { name: string; input_schema: { type: string } }[];
}

/** Thinking is signed together with the first `count` messages, which came before it. */
function sign(thinking: string, { tools, system, messages }: Body, count: number): string {
  const unmarked = (key: string, value: unknown) => (key === "cache_control" ? undefined : value);
  return signatureOf(JSON.stringify([tools, system, messages.slice(0, count), thinking], unmarked));
}

/** Anthropic's Messages API. */
export const messages: ProviderProtocol = {
  read(body: Body) {
    const { max_tokens: maxTokens, system, messages, tools = [] } = body;
    requireThat(maxTokens > 0, "max_tokens is required");
    requireThat(
      tools.every((tool) => tool.input_schema.type === "object"),
      "an input schema must be of an object",
    );
    requireThat(messages.length % 2 === 1, "a history must end with a user message");
    const marks = messages.flatMap(({ content }) => content.filter((block) => "cache_control" in block));
    requireThat(marks.length <= 4, "at most four blocks may have cache_control");
    const rules = new CallResultRules();
    for (const [at, { role, content }] of messages.entries()) {
      requireThat(role === (at % 2 === 0 ? "user" : "assistant"), "roles must alternate, starting with user");
      requireThat(content.length > 0, "a message may not be empty");
      for (const block of content) {
        if (block.type === "tool_result") rules.answered(block.tool_use_id);
        if (block.type === "text" && role === "user") rules.settled();
        if (block.type === "text") requireThat(block.text.trim(), "a text block may not be blank");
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
    const textOf = (block: Block) =>
      block.type === "text" ? block.text : block.type === "tool_result" ? block.content : "";
    return {
      step: (messages.length + 1) / 2,
      system,
      heard: messages.filter(({ role }) => role === "user").flatMap(({ content }) => content.map(textOf)),
      news: messages.at(-1)?.content.map(textOf).join("\n") ?? "",
      tools: tools.map(({ name }) => name),
    };
  },

  *events({ text, thinking, calls = [], cut, broken, usage = USAGE }, newId, body: Body) {
    const event = (type: string, fields: object = {}) =>
      `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
    const blocks: [start: object, deltas: object[]][] = [];
    if (thinking) {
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

    const { input = 0, cached = 0, written = 0 } = usage ?? {};
    const counts = {
      input_tokens: input - cached - written,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: written,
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
    const reason = cut ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
    yield event("message_delta", { delta: { stop_reason: reason }, usage: { output_tokens: usage?.output ?? 0 } });
    yield event("message_stop");
  },
};
