import { isObject } from "@roslin/base";
import type { Tokens } from "./spending.ts";

/** A conversation in a form that belongs to no provider. */
export type Message = UserMessage | AssistantMessage | ToolMessage;

export interface UserMessage {
  role: "user";
  content: TextPart[];
}

export interface AssistantMessage {
  role: "assistant";
  content: (TextPart | CallPart | NativePart)[];
}

/** The result of one call. */
export interface ToolMessage {
  role: "tool";
  callId: string;
  content: (TextPart | ImagePart)[];
}

export interface TextPart {
  type: "text";
  text: string;
}

/** An image in a format that every provider takes. `data` is base64. */
export interface Image {
  mediaType: "image/png" | "image/jpeg";
  data: string;
  width: number;
  height: number;
}

export interface ImagePart extends Image {
  type: "image";
  /** What a model that cannot see is told in its place. */
  alt: string;
}

export interface CallPart {
  type: "call";
  call: ToolCall;
}

/** Provider data that must be sent back, such as signed thinking. It goes only to `origin`, the model that wrote it. */
export interface NativePart {
  type: "native";
  origin: string;
  data: unknown;
}

export type Part = Message["content"][number];

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote it, which need not be JSON. */
  arguments: string;
}

export interface ToolDefinition {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  /** How many characters at the start of `system` are the same for the clone's siblings. */
  sharedLength?: number;
  /** Minutes may pass before the next request, so the provider is asked to cache this one for longer. */
  mayIdle?: boolean;
  messages: Message[];
  tools: ToolDefinition[];
}

/** How long a provider caches a request, without and with `mayIdle`. */
export const CACHE_LIFETIME_MS = { short: 300_000, long: 3_600_000 };

export interface ModelReply {
  message: AssistantMessage;
  /** Words for the user that the model wrote among its reasoning. They are not part of the conversation. */
  commentary?: string;
  /** If set, the reply's calls must not be made. */
  fault: ReplyFault | null;
  /** Null when the server reported none. */
  usage: Usage | null;
}

/** The reply was `cut` by the output limit, had a `malformed` call, was `filtered`, or is otherwise `unfinished`. */
export type ReplyFault = "cut" | "malformed" | "filtered" | "unfinished";

export interface Usage extends Tokens {
  /** The part of `input` that was stored in the provider's cache, which can cost extra. */
  written: number;
  /** The part of `written` that was stored for an hour, which costs more still. */
  writtenForHour?: number;
  /** What the provider says that it charged. */
  usd?: number;
}

/** JSON can hold half of a surrogate pair, as an escape. Providers refuse a request that does. */
export function parseWellFormed(json: string): unknown {
  return JSON.parse(json, (_key, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value));
}

/** A call's arguments, if they are a JSON object. No arguments at all count as an empty one. */
export function parseArguments(call: ToolCall): Record<string, unknown> | undefined {
  try {
    const value = parseWellFormed(call.arguments.trim() || "{}");
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function userMessage(text: string): UserMessage {
  return { role: "user", content: [{ type: "text", text }] };
}

export function toolMessage(callId: string, text: string, images: ImagePart[] = []): ToolMessage {
  return { role: "tool", callId, content: [{ type: "text", text }, ...images] };
}

export function assistantMessage(
  text: string,
  calls: ToolCall[] = [],
  native?: Omit<NativePart, "type">,
): AssistantMessage {
  const content: AssistantMessage["content"] = text ? [{ type: "text", text }] : [];
  for (const call of calls) content.push({ type: "call", call });
  if (native) content.push({ ...native, type: "native" });
  return { role: "assistant", content };
}

export function textOf({ content }: Message): string {
  return content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

export function callsOf({ content }: Message): ToolCall[] {
  return content.flatMap((part) => (part.type === "call" ? [part.call] : []));
}

export function imagesOf({ content }: Message): ImagePart[] {
  return content.filter((part) => part.type === "image");
}

export function dataUrl({ mediaType, data }: Image): string {
  return `data:${mediaType};base64,${data}`;
}

export function nativeOf({ content }: AssistantMessage): NativePart | undefined {
  return content.find((part) => part.type === "native");
}

/** A copy of `message` with `text` in place of its text parts. */
export function withText<T extends Message>(message: T, text: string): T {
  return { ...message, content: [{ type: "text", text }, ...message.content.filter(({ type }) => type !== "text")] };
}

/** A message as prompt templates and the debug log show it: its text in one string, and its calls in one list. */
export function flatten(message: Message) {
  const { content: _, ...rest } = message;
  const part = message.role === "assistant" ? nativeOf(message) : undefined;
  const native = part && { origin: part.origin, data: part.data };
  return { ...rest, text: textOf(message), calls: callsOf(message), native };
}
