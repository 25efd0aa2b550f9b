import { memoize } from "@roslin/base";
import {
  type AssistantMessage,
  assistantMessage,
  callsOf,
  type Message,
  type ModelRequest,
  nativeOf,
  type ReplyFault,
  type ToolCall,
  textOf,
  type Usage,
} from "@roslin/protocol";
import OpenAI from "openai";
import type { Adapter, Call, Endpoint } from "../endpoint.ts";
import { brokenStream } from "../errors.ts";
import { callGrammar } from "../grammar.ts";
import { clientOptions, limitFieldOf, withoutRefused } from "./shared.ts";

/** One block of OpenRouter's reasoning. Its text comes in pieces, and its signature last. */
type Detail = Record<string, unknown> & { type?: string; index?: number };

/** OpenAI's delta, with the fields that other servers have added. */
type Delta = Omit<OpenAI.ChatCompletionChunk.Choice.Delta, "tool_calls"> & {
  reasoning?: string;
  reasoning_content?: string;
  reasoning_details?: Detail[];
  tool_calls?: (OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall & { extra_content?: unknown })[];
};

/** The data that has to be sent back with a reply. `extras` are the signatures of its calls, by position. */
interface Native {
  fields: { reasoning_content?: string; reasoning_details?: Detail[] };
  extras: unknown[];
}

const FAULTS: Record<string, ReplyFault> = { length: "cut", content_filter: "filtered" };

/** The SDK drops an error's body unless it lies under `error`, and many servers do not put it there. */
class Client extends OpenAI {
  protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
    return super.makeStatusError(status, body && !("error" in Object(body)) ? { error: body } : body, message, headers);
  }
}

const clientOf = memoize((endpoint: Endpoint) => new Client(clientOptions(endpoint)));

/** OpenAI's Chat Completions, which most other servers speak too. */
export const chat: Adapter = {
  async complete(endpoint, request, call) {
    const body = toBody(endpoint, request, call);
    call.onSend(body);
    const reply = new ReplyAssembler();
    let finish: string | null = null;
    let usage: Usage | null = null;
    for await (const chunk of await clientOf(endpoint).chat.completions.create(body, {
      headers: call.headers,
      signal: call.signal,
    })) {
      const choice = chunk.choices?.[0];
      call.onChunk(reply.add(choice?.delta ?? {}));
      if (choice?.delta?.content) call.onText(choice.delta.content);
      finish = choice?.finish_reason || finish;
      if (chunk.usage) usage = usageOf(chunk.usage);
    }
    // The SDK's stream ends without an error when the connection does.
    if (finish === null || finish === "error") throw brokenStream(endpoint);
    return { message: reply.message(endpoint.origin), fault: FAULTS[finish] ?? null, usage };
  },
};

function usageOf({ prompt_tokens: input, completion_tokens: output, ...rest }: OpenAI.CompletionUsage): Usage {
  const details: { cached_tokens?: number; cache_write_tokens?: number } = rest.prompt_tokens_details ?? {};
  // Some servers leave reasoning out of the completion, and show it only in the total.
  const hidden = Math.max(0, (rest.total_tokens ?? 0) - input - output);
  return {
    input,
    output: output + hidden,
    cached: details.cached_tokens ?? 0,
    written: details.cache_write_tokens ?? 0,
  };
}

function toBody(endpoint: Endpoint, request: ModelRequest, call: Call): OpenAI.ChatCompletionCreateParamsStreaming {
  const tools = request.tools.map((tool) => ({ type: "function" as const, function: tool }));
  const messages = request.messages.map((message) => toMessage(message, endpoint));
  const usesGrammar = call.capabilities.takesGrammar && tools.length === 0 && call.tools.length > 0;
  const body: OpenAI.ChatCompletionCreateParamsStreaming = {
    ...endpoint.params,
    model: endpoint.id,
    ...(tools.length > 0 && { tools }),
    ...(usesGrammar && { grammar: callGrammar(call.tools) }),
    messages: [{ role: "system", content: request.system }, ...messages],
    [limitFieldOf(endpoint, call.capabilities)]: call.maxOutput,
    stream: true,
    stream_options: { include_usage: true },
  };
  return withoutRefused(body, call.capabilities);
}

function toMessage(message: Message, { origin }: Endpoint): OpenAI.ChatCompletionMessageParam {
  if (message.role === "user") return { role: "user", content: textOf(message) };
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: textOf(message) };
  const part = nativeOf(message);
  const native = part?.origin === origin ? (part.data as Native) : undefined;
  const calls = callsOf(message).map(({ id, ...call }, at) => ({
    id,
    type: "function" as const,
    function: call,
    extra_content: native?.extras[at] ?? undefined,
  }));
  return {
    role: "assistant",
    content: textOf(message) || null,
    ...native?.fields,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

class ReplyAssembler {
  private text = "";
  private readonly calls: ToolCall[] = [];
  private readonly byIndex = new Map<number | undefined, ToolCall>();
  private readonly native: Native = { fields: {}, extras: [] };

  /** Returns all the text that the delta held. */
  add({
    content,
    refusal,
    reasoning,
    reasoning_content: thought,
    reasoning_details: details,
    tool_calls: calls,
  }: Delta) {
    const { fields } = this.native;
    this.text += content ?? refusal ?? "";
    if (thought) fields.reasoning_content = (fields.reasoning_content ?? "") + thought;
    for (const detail of details ?? []) this.addDetail(detail);
    for (const call of calls ?? []) this.addCall(call);
    return [content, thought ?? reasoning, ...(calls ?? []).map((call) => call.function?.arguments)].join("");
  }

  message(origin: string): AssistantMessage {
    const { text, calls, native } = this;
    const hasNative = Object.keys(native.fields).length > 0 || native.extras.some(Boolean);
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
