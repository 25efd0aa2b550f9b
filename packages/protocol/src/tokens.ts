import type { Message, ModelRequest, ToolDefinition } from "./conversation.ts";
import { remembered } from "./remembered.ts";
import { headOf, tailOf } from "./text.ts";

/** What a chat template puts around each message or call. */
const FRAME = 5;
/** Signatures and encrypted reasoning are far longer than what is charged for them. */
const NATIVE_CHARS_PER_TOKEN = 8;

/** Tokenizers take words whole, and numbers, symbols and other scripts in much smaller pieces. */
function weightOf(code: number): number {
  if (code >= 0x61 && code <= 0x7a) return 0.22;
  if (code === 0x20) return 0.1;
  return code < 0x800 ? 0.6 : 0.9;
}

/** A guess that needs no tokenizer. What servers report is used to correct it. */
export function tokensInText(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at++) tokens += weightOf(text.charCodeAt(at));
  return Math.ceil(tokens);
}

const tokensInMessage = /* @__PURE__ */ remembered((message: Message) => {
  let tokens = FRAME + tokensInText(message.text);
  if (message.role !== "assistant") return tokens;
  for (const call of message.calls) tokens += FRAME + tokensInText(call.name + call.arguments);
  return tokens + (message.native ? Math.ceil(JSON.stringify(message.native.data).length / NATIVE_CHARS_PER_TOKEN) : 0);
});

const tokensInTools = /* @__PURE__ */ remembered((tools: ToolDefinition[]) =>
  tools.length > 0 ? tokensInText(JSON.stringify(tools)) : 0,
);

export function tokensInMessages(messages: readonly Message[]): number {
  return messages.reduce((tokens, message) => tokens + tokensInMessage(message), 0);
}

export function tokensInRequest({ system, messages, tools }: ModelRequest): number {
  return tokensInText(system) + tokensInTools(tools) + tokensInMessages(messages);
}

/** The start and the end of `text`, around `gap`, in at most `tokens` tokens. With too few, only the gap is left. */
export function clipToTokens(text: string, tokens: number, gap = "\n…\n"): string {
  let clipped = text;
  for (let length = text.length; length > 0 && tokensInText(clipped) > tokens; ) {
    length = Math.floor(length * Math.min(0.95, tokens / tokensInText(clipped)));
    clipped = headOf(text, Math.max(0, length >> 1)) + gap + tailOf(text, length >> 1);
  }
  return clipped;
}
