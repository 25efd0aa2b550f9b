import { memoize } from "@roslin/base";
import type { ModelRequest, Usage } from "@roslin/protocol";
import OpenAI from "openai";
import type { Adapter, Call, Endpoint } from "../endpoint.ts";
import { brokenStream, declined } from "../errors.ts";
import { callGrammar } from "../grammar.ts";
import { cacheMark, sharedPrefixKey } from "./caching.ts";
import { needsMarks, Prefixes, toMessages } from "./chat-messages.ts";
import { ReplyAssembler } from "./chat-reply.ts";
import { effortField, limitFieldOf, withoutRefused } from "./fields.ts";
import { CHAT_FAULTS, chatUsage } from "./openai-endings.ts";
import { clientOptions, requestOptions } from "./sdk-options.ts";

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
    const prefixes = new Prefixes(request);
    const body = toBody(endpoint, request, call, prefixes);
    call.onSend(body);
    const reply = new ReplyAssembler();
    const isForHour = needsMarks(endpoint) && cacheMark(request, call.capabilities).cache_control?.ttl === "1h";
    let finish: string | null = null;
    let usage: Usage | null = null;
    for await (const chunk of await clientOf(endpoint).chat.completions.create(body, requestOptions(call))) {
      const choice = chunk.choices?.[0];
      const { visible, all } = reply.add(choice?.delta ?? {});
      call.onChunk(all);
      if (visible) call.onText(visible);
      finish = choice?.finish_reason || finish;
      // OpenRouter passes Anthropic's own reason on.
      if (Object(choice).native_finish_reason === "refusal") finish = "refusal";
      if (chunk.usage) usage = chatUsage(chunk.usage, endpoint, isForHour);
    }
    // The SDK's stream ends without an error when the connection does.
    if (finish === null || finish === "error") throw brokenStream(endpoint);
    if (finish === "refusal") throw declined(endpoint, null, usage);
    const message = reply.message(endpoint.origin, () => prefixes.before(request.messages.length));
    return { message, fault: CHAT_FAULTS[finish] ?? null, usage };
  },
};

function toBody(endpoint: Endpoint, request: ModelRequest, call: Call, prefixes: Prefixes) {
  const { capabilities, effort } = call;
  const tools = request.tools.map((tool) => ({ type: "function" as const, function: tool }));
  const usesGrammar = capabilities.takesGrammar && tools.length === 0 && call.tools.length > 0;
  const body: OpenAI.ChatCompletionCreateParamsStreaming = {
    ...effortField(endpoint, effort),
    ...(endpoint.family.maker === "openai" && { prompt_cache_key: sharedPrefixKey(request) }),
    ...endpoint.params,
    model: endpoint.id,
    ...(tools.length > 0 && { tools }),
    ...(usesGrammar && { grammar: callGrammar(call.tools) }),
    messages: toMessages(endpoint, request, capabilities, prefixes),
    [limitFieldOf(endpoint, capabilities)]: call.maxOutput,
    stream: true,
    stream_options: { include_usage: true },
  };
  return withoutRefused(body, capabilities);
}
