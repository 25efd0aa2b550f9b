import { createHash } from "node:crypto";
import {
  type AssistantMessage,
  callsOf,
  dataUrl,
  imagesOf,
  type Message,
  type ModelRequest,
  nativeOf,
  textOf,
} from "@roslin/protocol";
import type OpenAI from "openai";
import type { Capabilities, Endpoint } from "../endpoint.ts";
import { cacheMark, systemParts } from "./caching.ts";
import { isSignedByAnthropic, type Native } from "./chat-reply.ts";

type Param = OpenAI.ChatCompletionMessageParam;

/** Gemini 3 refuses a call that has no signature. Google documents this one for the calls of another model. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

/** Hashes of the starts of one request. Asking for them in order reads each message once. */
export class Prefixes {
  private readonly hash = createHash("sha256");
  private count = -1;

  constructor(private readonly request: ModelRequest) {}

  /** The hash of all that comes before the message at `index`. */
  before(index: number): string {
    const { tools, system, messages } = this.request;
    for (; this.count < index; this.count++) this.hash.update(JSON.stringify(messages[this.count] ?? [tools, system]));
    return this.hash.copy().digest("hex").slice(0, 16);
  }
}

/** A conversation in the form of Chat Completions. */
export function toMessages(endpoint: Endpoint, request: ModelRequest, capabilities: Capabilities, prefixes: Prefixes) {
  const messages: Param[] = [{ role: "system", content: request.system }];
  const turnEnds: Param[] = [];
  let images: OpenAI.ChatCompletionContentPart[] = [];
  for (const [at, message] of request.messages.entries()) {
    if (message.role === "assistant") {
      messages.push(toReply(message, endpoint, capabilities, () => prefixes.before(at)));
      continue;
    }
    // Only a user's message can hold images, and it may not come between the results of one turn's calls.
    const next = request.messages[at + 1]?.role;
    if (message.role === "tool") {
      messages.push({ role: "tool", tool_call_id: message.callId, content: textOf(message) });
      images.push(...toImages(message));
      if (images.length > 0 && next !== "tool" && next !== "user") messages.push({ role: "user", content: images });
    } else {
      const text = textOf(message);
      messages.push({ role: "user", content: images.length > 0 ? [...images, { type: "text", text }] : text });
    }
    if (next === "tool" || next === "user") continue;
    images = [];
    turnEnds.push(...messages.slice(-1));
  }
  if (capabilities.omitted.includes("user after tool")) return messages.flatMap(withReplyBeforeUser);
  if (!needsMarks(endpoint) || capabilities.omitted.includes("cache_control")) return messages;

  // The marks are where the Anthropic adapter puts them.
  const mark = cacheMark(request, capabilities);
  const system = systemParts(request).map((text, at) => ({ type: "text" as const, text, ...(at === 0 && mark) }));
  for (const message of turnEnds.slice(-2)) {
    if (message.content && typeof message.content === "string")
      message.content = [{ type: "text", text: message.content }];
    if (Array.isArray(message.content)) Object.assign(message.content.at(-1) ?? {}, mark);
  }
  return messages.with(0, { role: "system", content: system });
}

/** Mistral's models take nothing but a reply after the result of a call. */
function withReplyBeforeUser(message: Param, at: number, all: Param[]): Param[] {
  return message.role === "user" && all[at - 1]?.role === "tool"
    ? [{ role: "assistant", content: "…" }, message]
    : [message];
}

/** Claude caches only at marks. A router of OpenRouter's may choose Claude, and drops the marks if it does not. */
export function needsMarks({ family, id }: Endpoint): boolean {
  return family.maker === "anthropic" || id.startsWith("openrouter/");
}

function toImages(message: Message): OpenAI.ChatCompletionContentPart[] {
  return imagesOf(message).map((image) => ({ type: "image_url", image_url: { url: dataUrl(image) } }));
}

function toReply(
  message: AssistantMessage,
  endpoint: Endpoint,
  { omitted }: Capabilities,
  prefix: () => string,
): Param {
  const { origin, profile } = endpoint;
  const part = nativeOf(message);
  const own = part?.origin === origin ? (part.data as Native) : undefined;
  // Anthropic signs reasoning together with all that came before it, so after a compaction it would be refused.
  const native = own && isSignedByAnthropic(own) && own.prefix !== prefix() ? undefined : own;
  const calls = callsOf(message).map(({ id, ...call }, at) => ({
    id,
    type: "function" as const,
    function: call,
    extra_content: native?.extras[at] ?? (profile.provider === "google" && at === 0 ? UNSIGNED : undefined),
  }));
  const text = textOf(message);
  const thinking = native?.thinking && { type: "thinking", thinking: [{ type: "text", text: native.thinking }] };
  return {
    role: "assistant",
    content: thinking ? ([thinking, ...(text ? [{ type: "text", text }] : [])] as never) : text || null,
    ...native?.fields,
    ...(omitted.includes("earlier reasoning") && { reasoning: undefined }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}
