import { type AssistantMessage, assistantMessage, type ToolCall } from "@roslin/protocol";
import type OpenAI from "openai";

/** One block of OpenRouter's reasoning. Its text comes in pieces, and its signature last. */
type Detail = Record<string, unknown> & { type?: string; index?: number };

/** Mistral's reasoning models send their content as a list of these. */
interface ContentPart {
  type?: string;
  text?: string;
  thinking?: Content;
}
type Content = string | ContentPart[] | null;

/** OpenAI's delta, with the fields that other servers have added. */
type Delta = Omit<OpenAI.ChatCompletionChunk.Choice.Delta, "content" | "tool_calls"> & {
  content?: Content;
  reasoning?: string;
  reasoning_content?: string;
  reasoning_details?: Detail[];
  tool_calls?: (OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall & { extra_content?: unknown })[];
};

/** The data that has to be sent back with a reply. */
export interface Native {
  fields: { reasoning?: string; reasoning_content?: string; reasoning_details?: Detail[] };
  /** The signatures of its calls, by position. */
  extras: unknown[];
  /** Reasoning that came as a part of the content. */
  thinking?: string;
  /** If Anthropic has signed the reasoning, a hash of all that came before it. */
  prefix?: string;
}

export function isSignedByAnthropic({ fields }: Native): boolean {
  const details = fields.reasoning_details ?? [];
  return details.some(({ format, signature }) => (format ? String(format).startsWith("anthropic") : signature));
}

function plainText(content: Content | undefined): string {
  if (!Array.isArray(content)) return content ?? "";
  return content.map(({ type = "text", text }) => (type === "text" && text) || "").join("");
}

/** Puts a reply of Chat Completions together from its deltas. */
export class ReplyAssembler {
  private text = "";
  private readonly calls: ToolCall[] = [];
  private readonly byIndex = new Map<number | undefined, ToolCall>();
  private readonly native: Native = { fields: {}, extras: [] };

  /** Returns the delta's visible text, and all of its text. */
  add({
    content,
    refusal,
    reasoning,
    reasoning_content: thought,
    reasoning_details: details,
    tool_calls: calls,
  }: Delta) {
    const { native } = this;
    const { fields } = native;
    const visible = plainText(content ?? refusal);
    const thinking = Array.isArray(content) ? content.map((part) => plainText(part.thinking)).join("") : "";
    this.text += visible;
    if (thinking) native.thinking = (native.thinking ?? "") + thinking;
    if (thought) fields.reasoning_content = (fields.reasoning_content ?? "") + thought;
    if (reasoning) fields.reasoning = (fields.reasoning ?? "") + reasoning;
    for (const detail of details ?? []) this.addDetail(detail);
    for (const call of calls ?? []) this.addCall(call);
    const all = [visible, thinking, thought ?? reasoning, ...(calls ?? []).map((call) => call.function?.arguments)];
    return { visible, all: all.join("") };
  }

  message(origin: string, prefix: () => string): AssistantMessage {
    const { text, calls, native } = this;
    const { fields } = native;
    // Beside either of the other two, `reasoning` only repeats it.
    if (fields.reasoning_content || fields.reasoning_details) delete fields.reasoning;
    if (isSignedByAnthropic(native)) native.prefix = prefix();
    const hasNative = Object.keys(fields).length > 0 || native.thinking || native.extras.some(Boolean);
    return assistantMessage(text, calls, hasNative ? { origin, data: native } : undefined);
  }

  /** Some servers give every call index 0, and some give no index or no id. */
  private addCall({ index, id, function: fragment, extra_content: extra }: NonNullable<Delta["tool_calls"]>[number]) {
    let call = this.byIndex.get(index);
    const isNamedAgain = Boolean(fragment?.name && call?.name && /^\s*$|}\s*$/.test(call.arguments));
    if (!call || (id ? id !== call.id : isNamedAgain && (call.arguments !== "" || fragment?.name !== call.name))) {
      call = { id: id ?? "", name: "", arguments: "" };
      this.calls.push(call);
      this.native.extras.push(null);
      this.byIndex.set(index, call);
    }
    const piece: unknown = fragment?.arguments ?? "";
    call.name ||= fragment?.name ?? "";
    call.arguments += typeof piece === "string" ? piece : JSON.stringify(piece);
    if (extra) this.native.extras[this.calls.indexOf(call)] = extra;
  }

  private addDetail(piece: Detail): void {
    this.native.fields.reasoning_details ??= [];
    const details = this.native.fields.reasoning_details;
    const open = details.at(-1);
    if (!open || open.type !== piece.type || open.index !== piece.index || "data" in piece) {
      details.push({ ...piece });
      return;
    }
    for (const [field, value] of Object.entries(piece)) {
      const grows = (field === "text" || field === "summary") && typeof value === "string";
      open[field] = grows ? `${open[field] ?? ""}${value}` : value || (open[field] ?? value);
    }
  }
}
