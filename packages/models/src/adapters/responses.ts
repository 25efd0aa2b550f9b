import { memoize } from "@roslin/base";
import {
  assistantMessage,
  callsOf,
  dataUrl,
  imagesOf,
  type Message,
  type ModelReply,
  type ModelRequest,
  nativeOf,
  textOf,
} from "@roslin/protocol";
import OpenAI from "openai";
import type { Adapter, Call, Endpoint } from "../endpoint.ts";
import { brokenStream, streamError } from "../errors.ts";
import { sharedPrefixKey, systemParts } from "./caching.ts";
import { withoutRefused } from "./fields.ts";
import { earlyEndOf, responsesUsage } from "./openai-endings.ts";
import { clientOptions, requestOptions } from "./sdk-options.ts";

type Item = OpenAI.Responses.ResponseInputItem;

const clientOf = memoize((endpoint: Endpoint) => new OpenAI(clientOptions(endpoint)));

/** OpenAI's Responses API, with nothing stored at OpenAI: the journal holds the reasoning, encrypted. */
export const responses: Adapter = {
  async complete(endpoint, request, call) {
    const body = toBody(endpoint, request, call);
    call.onSend(body);
    for await (const event of await clientOf(endpoint).responses.create(body, requestOptions(call))) {
      if (event.type === "error") throw streamError({ message: event.message, code: event.code });
      if (event.type === "response.failed") throw streamError(event.response.error);
      call.onChunk("delta" in event ? event.delta : undefined);
      if (event.type === "response.output_text.delta") call.onText(event.delta);
      if (event.type === "response.completed" || event.type === "response.incomplete") {
        return toReply(event.response, endpoint);
      }
    }
    throw brokenStream(endpoint);
  },
};

function toBody(endpoint: Endpoint, request: ModelRequest, call: Call): OpenAI.Responses.ResponseCreateParamsStreaming {
  // Strict schemas would make every optional argument a required one.
  const tools = request.tools.map((tool) => ({ type: "function" as const, ...tool, strict: false }));
  const { instructions, items } = toInstructions(endpoint, request, call);
  const body: OpenAI.Responses.ResponseCreateParamsStreaming = {
    prompt_cache_key: sharedPrefixKey(request),
    ...endpoint.params,
    ...(call.effort && { reasoning: { effort: call.effort, ...Object(endpoint.params.reasoning) } }),
    model: endpoint.id,
    instructions,
    ...(tools.length > 0 && { tools }),
    input: [...items, ...request.messages.flatMap((message) => toItems(message, endpoint))],
    max_output_tokens: call.maxOutput,
    include: ["reasoning.encrypted_content"],
    store: false,
    stream: true,
  };
  return withoutRefused(body, call.capabilities);
}

/** From GPT-5.6 on, OpenAI caches only up to the last message and up to marks, which `instructions` cannot hold. */
function toInstructions({ family }: Endpoint, request: ModelRequest, { capabilities }: Call) {
  const [shared = "", own] = systemParts(request);
  const takesMarks =
    family.maker === "openai" && family.version >= 5.6 && !capabilities.omitted.includes("prompt_cache_breakpoint");
  if (!takesMarks || own === undefined) return { instructions: request.system, items: [] };
  const content: OpenAI.Responses.ResponseInputText[] = [
    { type: "input_text", text: shared, prompt_cache_breakpoint: { mode: "explicit" } },
    { type: "input_text", text: own },
  ];
  return { instructions: undefined, items: [{ role: "developer" as const, content }] };
}

function toOutput(message: Message): OpenAI.Responses.ResponseInputItem.FunctionCallOutput["output"] {
  const text = textOf(message);
  const images = imagesOf(message).map((image) => ({ type: "input_image" as const, image_url: dataUrl(image) }));
  return images.length === 0 ? text : [{ type: "input_text", text }, ...images];
}

function toItems(message: Message, { origin }: Endpoint): Item[] {
  if (message.role === "user") return [{ role: "user", content: textOf(message) }];
  if (message.role === "tool")
    return [{ type: "function_call_output", call_id: message.callId, output: toOutput(message) }];
  const calls = callsOf(message).map(({ id, ...call }) => ({ type: "function_call" as const, call_id: id, ...call }));
  const native = nativeOf(message);
  if (native?.origin !== origin) {
    return [...(textOf(message).trim() ? [{ role: "assistant" as const, content: textOf(message) }] : []), ...calls];
  }
  // The items keep their order, and the calls are the journal's, whose ids and arguments are known to be valid.
  const items = (native.data as Item[]).flatMap((item): Item[] =>
    item.type === "function_call" ? calls.splice(0, 1).map((call) => ({ ...item, ...call })) : [item],
  );
  return [...items, ...calls];
}

function toReply({ output, usage, ...ending }: OpenAI.Responses.Response, { origin }: Endpoint): ModelReply {
  const text = output
    .flatMap((item) => (item.type === "message" ? item.content : []))
    .map((part) => (part.type === "output_text" ? part.text : part.refusal))
    .join("\n");
  const calls = output.flatMap((item) =>
    item.type === "function_call" ? [{ id: item.call_id, name: item.name, arguments: item.arguments }] : [],
  );
  // Reasoning that came without its content could be sent back only by an id, which OpenAI has not stored.
  const data = output.filter((item) => item.type !== "reasoning" || item.encrypted_content);
  const last = output.at(-1);
  const isCommentary = calls.length === 0 && last?.type === "message" && last.phase === "commentary";
  return {
    message: assistantMessage(text, calls, { origin, data }),
    fault: earlyEndOf(ending) ?? (isCommentary ? "unfinished" : null),
    usage: usage ? responsesUsage(usage) : null,
  };
}
