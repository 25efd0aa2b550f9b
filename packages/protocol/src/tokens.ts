import { memoize, tokensInText } from "@roslin/base";
import type { Message, ModelRequest, Part, ToolDefinition } from "./conversation.ts";

/** The tokens that a chat template puts around each message or call. */
const OVERHEAD = 5;
/** Signatures and encrypted reasoning are far longer than what is charged for them. */
const NATIVE_CHARS_PER_TOKEN = 8;
/** Anthropic's rate, which is the highest of the large providers. */
const PIXELS_PER_TOKEN = 750;
/** Providers scale a larger image down until it costs no more than this. */
const MAX_IMAGE_TOKENS = 4800;

function tokensInPart(part: Part): number {
  if (part.type === "text") return tokensInText(part.text);
  if (part.type === "call") return OVERHEAD + tokensInText(part.call.name + part.call.arguments);
  if (part.type === "image")
    return Math.min(MAX_IMAGE_TOKENS, Math.ceil((part.width * part.height) / PIXELS_PER_TOKEN));
  return Math.ceil(JSON.stringify(part.data).length / NATIVE_CHARS_PER_TOKEN);
}

const tokensInMessage = /* @__PURE__ */ memoize(({ content }: Message) =>
  content.map(tokensInPart).reduce((sum, tokens) => sum + tokens, OVERHEAD),
);

const tokensInTools = /* @__PURE__ */ memoize((tools: ToolDefinition[]) =>
  tools.length > 0 ? tokensInText(JSON.stringify(tools)) : 0,
);

export function tokensInMessages(messages: readonly Message[]): number {
  return messages.reduce((tokens, message) => tokens + tokensInMessage(message), 0);
}

export function tokensInRequest({ system, messages, tools }: ModelRequest): number {
  return tokensInText(system) + tokensInTools(tools) + tokensInMessages(messages);
}
