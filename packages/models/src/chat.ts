import type { Message, ModelRequest, Tokens, ToolCall } from "@roslin/protocol";
import OpenAI from "openai";
import type { Adapter, Endpoint } from "./endpoint.ts";
import { brokenStream } from "./errors.ts";

type CallDelta = OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall;

/** OpenAI's Chat Completions, which most other servers speak too. */
export const chat: Adapter = {
  async complete(endpoint, request, { headers, signal, heard }) {
    const stream = await client(endpoint).chat.completions.create(toBody(endpoint, request), { headers, signal });
    const calls = new CallAssembler();
    let text = "";
    let finish: string | null = null;
    let tokens: Tokens | null = null;
    for await (const chunk of stream) {
      heard();
      const choice = chunk.choices?.[0];
      text += choice?.delta?.content ?? choice?.delta?.refusal ?? "";
      for (const delta of choice?.delta?.tool_calls ?? []) calls.add(delta);
      finish = choice?.finish_reason || finish;
      if (chunk.usage) {
        const { prompt_tokens: input = 0, completion_tokens: output = 0, prompt_tokens_details: details } = chunk.usage;
        tokens = { input, output, cached: details?.cached_tokens ?? 0 };
      }
    }
    // The SDK's stream ends without an error when the connection does.
    if (finish === null || finish === "error") throw brokenStream(endpoint, "stopped in the middle of its reply");
    return { message: { role: "assistant", text, calls: calls.all }, cut: finish === "length", tokens };
  },

  async listModels(endpoint, signal) {
    return (await client(endpoint).models.list({ signal })).data.map((model) => model.id);
  },
};

function client({ key, baseUrl }: Endpoint): OpenAI {
  // The SDK insists on a key, and servers that need none ignore it.
  return new OpenAI({ apiKey: key ?? "none", baseURL: baseUrl, maxRetries: 0 });
}

function toBody(endpoint: Endpoint, request: ModelRequest): OpenAI.ChatCompletionCreateParamsStreaming {
  const isOpenAi = endpoint.official && endpoint.profile.provider === "openai";
  const tools = request.tools.map((tool) => ({ type: "function" as const, function: tool }));
  return {
    ...endpoint.params,
    model: endpoint.id,
    messages: [{ role: "system", content: request.system }, ...request.messages.map(toMessage)],
    ...(tools.length > 0 && { tools }),
    [isOpenAi ? "max_completion_tokens" : "max_tokens"]: endpoint.maxOutput,
    stream: true,
    stream_options: { include_usage: true },
  };
}

function toMessage(message: Message): OpenAI.ChatCompletionMessageParam {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  const calls = message.calls.map(({ id, ...call }) => ({ id, type: "function" as const, function: call }));
  return { role: "assistant", content: message.text || null, ...(calls.length > 0 && { tool_calls: calls }) };
}

/** Joins streamed fragments into calls. Some servers give every call index 0, and some give no index or no id. */
class CallAssembler {
  readonly all: ToolCall[] = [];
  private readonly byIndex = new Map<number | undefined, ToolCall>();

  add({ index, id, function: fragment }: CallDelta): void {
    let call = this.byIndex.get(index);
    const isNew = id ? id !== call?.id : Boolean(fragment?.name && call?.name && call.arguments.endsWith("}"));
    if (!call || isNew) {
      call = { id: id ?? "", name: "", arguments: "" };
      this.all.push(call);
      this.byIndex.set(index, call);
    }
    call.name ||= fragment?.name ?? "";
    call.arguments += fragment?.arguments ?? "";
  }
}
