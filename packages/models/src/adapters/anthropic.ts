import { createHash } from "node:crypto";
import Anthropic from "@anthropic-ai/sdk";
import { memoize } from "@roslin/base";
import { callsOf, imagesOf, type Message, type ModelRequest, nativeOf, textOf } from "@roslin/protocol";
import type { Adapter, Call, Endpoint } from "../endpoint.ts";
import { brokenStream, declined, ModelError } from "../errors.ts";
import { type Block, plainId, ReplyAssembler, toToolUse } from "./anthropic-reply.ts";
import { thinkingFor } from "./anthropic-thinking.ts";
import { cacheMark, systemParts } from "./caching.ts";
import { clientOptions, requestOptions } from "./sdk-options.ts";

/** `prefix` is a hash of all that came before the reply. */
interface Native {
  prefix: string;
  blocks: Block[];
}

const COMPLETE: Anthropic.StopReason[] = ["end_turn", "tool_use", "stop_sequence"];

const clientOf = memoize((endpoint: Endpoint) => {
  // The SDK adds "/v1" itself, and people who are used to other servers add it too.
  const baseURL = endpoint.baseUrl.replace(/\/v1$/, "");
  return new Anthropic({ ...clientOptions(endpoint), baseURL, authToken: null });
});

/** Anthropic's Messages API. */
export const anthropic: Adapter = {
  async complete(endpoint, request, call) {
    const thinking = thinkingFor(endpoint, call);
    const { body, prefix } = toBody(endpoint, request, call, thinking.fields);
    call.onSend(body);
    const reply = new ReplyAssembler();
    const options = requestOptions({ ...call, headers: { ...call.headers, ...thinking.headers } });
    for await (const event of await clientOf(endpoint).messages.create(body, options)) {
      call.onChunk(reply.add(event));
      if (event.type === "content_block_delta" && event.delta.type === "text_delta") call.onText(event.delta.text);
    }
    const { stop } = reply;
    const usage = reply.usage();
    // The SDK's stream ends without an error when the connection does.
    if (stop === null) throw brokenStream(endpoint);
    if (stop === "model_context_window_exceeded") {
      throw new ModelError("overflow", `${endpoint.name} ran out of context`, { refused: false, usage });
    }
    if (stop === "refusal") throw declined(endpoint, reply.refusal, usage);
    const fault = COMPLETE.includes(stop) ? null : stop === "max_tokens" ? "cut" : "unfinished";
    const commentary = thinking.isShown ? reply.thoughts() : undefined;
    return { message: reply.message(endpoint.origin, prefix), commentary, fault, usage };
  },
};

function toBody(endpoint: Endpoint, request: ModelRequest, call: Call, thinking: object) {
  const tools = request.tools.map(({ parameters, ...tool }) => ({
    ...tool,
    input_schema: { ...parameters, type: "object" as const },
  }));
  const soFar = createHash("sha256").update(JSON.stringify([tools, request.system]));
  const prefix = () => soFar.copy().digest("hex").slice(0, 16);
  const messages: { role: "user" | "assistant"; content: Block[] }[] = [];
  for (const message of request.messages) {
    // All the results of one turn's calls have to come in the one message that follows it.
    const role = message.role === "assistant" ? "assistant" : "user";
    if (messages.at(-1)?.role !== role) messages.push({ role, content: [] });
    const blocks = toBlocks(message, endpoint, prefix);
    messages.at(-1)?.content.push(...blocks);
    soFar.update(JSON.stringify(blocks));
  }
  // The first cache mark stores what siblings share, and the last stores this request. The one between them finds the
  // previous request, however far back that ends.
  const system = systemParts(request).map((text) => ({ type: "text" as const, text }));
  const latest = messages.filter(({ role }) => role === "user").slice(-2);
  for (const block of [system[0], ...latest.map(({ content }) => content.at(-1))])
    Object.assign(block ?? {}, cacheMark(request, call.capabilities));
  const body: Anthropic.MessageCreateParamsStreaming = {
    ...endpoint.params,
    ...thinking,
    model: endpoint.id,
    ...(tools.length > 0 && { tools }),
    ...(request.system.trim() && { system }),
    messages,
    max_tokens: call.maxOutput,
    stream: true,
  };
  return { body, prefix: prefix() };
}

function toBlocks(message: Message, endpoint: Endpoint, prefix: () => string): Block[] {
  if (message.role === "user") return [{ type: "text", text: textOf(message) }];
  if (message.role === "tool")
    return [{ type: "tool_result", tool_use_id: plainId(message.callId), content: toResult(message) }];
  const calls = callsOf(message).map(toToolUse);
  const text: Block[] = textOf(message).trim() ? [{ type: "text", text: textOf(message) }] : [];
  const part = nativeOf(message);
  const native = part?.origin === endpoint.origin ? (part.data as Native) : null;
  // Thinking is signed together with all that came before it, so after a compaction it would be refused.
  if (!native || native.prefix !== prefix()) return [...text, ...calls];
  // The blocks keep their order, and the calls are the journal's, whose ids are known to be unique.
  const blocks = native.blocks.flatMap((block) => (block.type === "tool_use" ? calls.splice(0, 1) : [block]));
  return [...blocks, ...calls];
}

function toResult(message: Message): Anthropic.ToolResultBlockParam["content"] {
  const text = textOf(message);
  const images = imagesOf(message).map(({ mediaType, data }) => ({
    type: "image" as const,
    source: { type: "base64" as const, media_type: mediaType, data },
  }));
  return images.length === 0 ? text : [...(text.trim() ? [{ type: "text" as const, text }] : []), ...images];
}
