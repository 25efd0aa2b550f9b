import Anthropic from "@anthropic-ai/sdk";
import {
  type AssistantMessage,
  type Message,
  type ModelRequest,
  parseArguments,
  type ToolCall,
} from "@roslin/protocol";
import type { Adapter, Endpoint } from "./endpoint.ts";
import { brokenStream } from "./errors.ts";

type Block = Anthropic.ContentBlockParam;

const CUT: (Anthropic.StopReason | null)[] = ["max_tokens", "model_context_window_exceeded", "refusal"];

/** Anthropic's Messages API. */
export const anthropic: Adapter = {
  async complete(endpoint, request, { headers, signal, heard }) {
    const stream = await client(endpoint).messages.create(toBody(endpoint, request), { headers, signal });
    const reply = new ReplyAssembler();
    for await (const event of stream) {
      heard();
      reply.add(event);
    }
    // The SDK's stream ends without an error when the connection does.
    if (reply.stop === null) throw brokenStream(endpoint, "stopped in the middle of its reply");
    const cut = CUT.includes(reply.stop);
    return { message: reply.message(cut ? null : endpoint.name), cut, tokens: reply.tokens() };
  },

  async listModels(endpoint, signal) {
    return (await client(endpoint).models.list({}, { signal })).data.map((model) => model.id);
  },
};

function client({ key, baseUrl }: Endpoint): Anthropic {
  // The SDK adds "/v1" itself, and people who are used to other servers add it too.
  return new Anthropic({
    apiKey: key ?? "none",
    authToken: null,
    baseURL: baseUrl.replace(/\/v1$/, ""),
    maxRetries: 0,
  });
}

function toBody(endpoint: Endpoint, request: ModelRequest): Anthropic.MessageCreateParamsStreaming {
  const messages: { role: "user" | "assistant"; content: Block[] }[] = [];
  for (const message of request.messages) {
    // All the results of one turn's calls have to come in the one message that follows it.
    const role = message.role === "assistant" ? "assistant" : "user";
    if (messages.at(-1)?.role !== role) messages.push({ role, content: [] });
    messages.at(-1)?.content.push(...toBlocks(message, endpoint));
  }
  const tools = request.tools.map(({ parameters, ...tool }) => ({
    ...tool,
    input_schema: { ...parameters, type: "object" as const },
  }));
  return {
    ...endpoint.params,
    model: endpoint.id,
    max_tokens: endpoint.maxOutput,
    system: request.system,
    messages,
    ...(tools.length > 0 && { tools }),
    stream: true,
  };
}

function toBlocks(message: Message, endpoint: Endpoint): Block[] {
  if (message.role === "user") return [{ type: "text", text: message.text }];
  if (message.role === "tool") return [{ type: "tool_result", tool_use_id: message.callId, content: message.text }];
  if (message.native?.model === endpoint.name) return message.native.data as Block[];
  const text: Block[] = message.text.trim() ? [{ type: "text", text: message.text }] : [];
  return [...text, ...message.calls.map(toToolUse)];
}

function toToolUse(call: ToolCall): Block {
  return { type: "tool_use", id: call.id, name: call.name, input: parseArguments(call) ?? {} };
}

class ReplyAssembler {
  stop: Anthropic.StopReason | null = null;
  private readonly blocks: Anthropic.ContentBlock[] = [];
  private readonly json: string[] = [];
  private readonly usage = {
    input_tokens: 0,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
    output_tokens: 0,
  };

  add(event: Anthropic.RawMessageStreamEvent): void {
    if (event.type === "message_start") this.count(event.message.usage);
    if (event.type === "content_block_start") this.blocks[event.index] = event.content_block;
    if (event.type === "content_block_delta") this.extend(event.index, event.delta);
    if (event.type === "message_delta") {
      this.stop = event.delta.stop_reason;
      this.count(event.usage);
    }
  }

  /** With `model`, a reply that holds thinking keeps its blocks as they came: they are signed, and so is their order. */
  message(model: string | null): AssistantMessage {
    const calls: ToolCall[] = [];
    const blocks = this.blocks.flatMap((block, at): Block[] => {
      if (block.type === "text") return block.text.trim() ? [{ type: "text", text: block.text }] : [];
      if (block.type === "thinking" || block.type === "redacted_thinking") return [block];
      if (block.type !== "tool_use") return [];
      const call = { id: block.id, name: block.name, arguments: this.json[at] || JSON.stringify(block.input ?? {}) };
      calls.push(call);
      return [toToolUse(call)];
    });
    const text = blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
    const thought = model !== null && blocks.some((block) => block.type.endsWith("thinking"));
    return { role: "assistant", text, calls, ...(thought && { native: { model, data: blocks } }) };
  }

  tokens() {
    const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens: cached, output_tokens } = this.usage;
    return { input: input_tokens + cache_creation_input_tokens + cached, output: output_tokens, cached };
  }

  private extend(at: number, delta: Anthropic.RawContentBlockDelta): void {
    const block = this.blocks[at];
    if (delta.type === "input_json_delta") this.json[at] = (this.json[at] ?? "") + delta.partial_json;
    if (delta.type === "text_delta" && block?.type === "text") block.text += delta.text;
    if (delta.type === "thinking_delta" && block?.type === "thinking") block.thinking += delta.thinking;
    if (delta.type === "signature_delta" && block?.type === "thinking") block.signature = delta.signature;
  }

  /** Each figure is a running total, and an event leaves out those that have not changed. */
  private count(usage: Anthropic.Usage | Anthropic.MessageDeltaUsage | undefined): void {
    for (const key of Object.keys(this.usage) as (keyof typeof this.usage)[]) {
      this.usage[key] = usage?.[key] || this.usage[key];
    }
  }
}
