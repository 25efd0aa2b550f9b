import type Anthropic from "@anthropic-ai/sdk";
import { type AssistantMessage, assistantMessage, parseArguments, type ToolCall, type Usage } from "@roslin/protocol";

export type Block = Anthropic.ContentBlockParam;

export function toToolUse(call: ToolCall): Block {
  return { type: "tool_use", id: plainId(call.id), name: call.name, input: parseArguments(call) ?? {} };
}

/** Another provider's ids can hold characters that this one refuses. */
export function plainId(id: string): string {
  return id.replace(/[^\w-]/g, "_");
}

/** Puts a reply of the Messages API together from its events. */
export class ReplyAssembler {
  stop: Anthropic.StopReason | null = null;
  refusal: Anthropic.RefusalStopDetails | null = null;
  private writtenForHour = 0;
  private readonly blocks: Anthropic.ContentBlock[] = [];
  private readonly json: string[] = [];
  private readonly counts = {
    input_tokens: 0,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
    output_tokens: 0,
  };

  /** Returns the text that the event held. */
  add(event: Anthropic.RawMessageStreamEvent): string {
    if (event.type === "message_start") this.count(event.message.usage);
    if (event.type === "content_block_start") this.blocks[event.index] = event.content_block;
    if (event.type === "message_delta") {
      this.stop = event.delta.stop_reason;
      this.refusal = event.delta.stop_details;
      this.count(event.usage);
    }
    return event.type === "content_block_delta" ? this.extend(event.index, event.delta) : "";
  }

  /** A reply that holds thinking keeps its blocks as they came: they are signed, and so is their order. */
  message(origin: string, prefix: string): AssistantMessage {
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
    const thought = blocks.some((block) => block.type.endsWith("thinking"));
    return assistantMessage(text, calls, thought ? { origin, data: { prefix, blocks } } : undefined);
  }

  thoughts(): string {
    return this.blocks.flatMap((block) => (block.type === "thinking" && block.thinking.trim()) || []).join("\n");
  }

  usage(): Usage {
    const { input_tokens, cache_creation_input_tokens: written, cache_read_input_tokens: cached } = this.counts;
    const { writtenForHour } = this;
    return {
      input: input_tokens + written + cached,
      output: this.counts.output_tokens,
      cached,
      written,
      writtenForHour,
    };
  }

  private extend(at: number, delta: Anthropic.RawContentBlockDelta): string {
    const block = this.blocks[at];
    if (delta.type === "input_json_delta") this.json[at] = (this.json[at] ?? "") + delta.partial_json;
    if (delta.type === "text_delta" && block?.type === "text") block.text += delta.text;
    if (delta.type === "thinking_delta" && block?.type === "thinking") block.thinking += delta.thinking;
    if (delta.type === "signature_delta" && block?.type === "thinking") block.signature = delta.signature;
    if ("text" in delta) return delta.text;
    if ("thinking" in delta) return delta.thinking;
    return "partial_json" in delta ? delta.partial_json : "";
  }

  /** Each figure is a running total, and an event leaves out those that have not changed. */
  private count(usage: Anthropic.Usage | Anthropic.MessageDeltaUsage | undefined): void {
    if (usage && "cache_creation" in usage)
      this.writtenForHour = usage.cache_creation?.ephemeral_1h_input_tokens ?? this.writtenForHour;
    for (const key of Object.keys(this.counts) as (keyof typeof this.counts)[]) {
      this.counts[key] = usage?.[key] || this.counts[key];
    }
  }
}
