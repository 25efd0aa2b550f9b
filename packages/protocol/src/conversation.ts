import type { Budget } from "./admission.ts";
import type { Pause } from "./outcome.ts";

/** A conversation in a form that belongs to no provider. */
export type Message = { role: "user"; text: string } | AssistantMessage | ToolMessage;

export interface AssistantMessage {
  role: "assistant";
  text: string;
  calls: ToolCall[];
  /** What a provider needs to see again, such as signed thinking. It goes back only to the model that wrote it. */
  native?: { origin: string; data: unknown };
}

export interface ToolMessage {
  role: "tool";
  callId: string;
  text: string;
}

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
  messages: Message[];
  tools: ToolDefinition[];
}

export interface ModelReply {
  message: AssistantMessage;
  /** Why nothing in it may be acted on. */
  fault: ReplyFault | null;
  /** Null when the server reported none. */
  usage: Usage | null;
}

/** `cut` by the output limit, with a `malformed` call, `filtered` by the provider, or `unfinished` for another reason. */
export type ReplyFault = "cut" | "malformed" | "filtered" | "unfinished";

/** `written` is the part of `input` that was stored in the provider's cache, which can cost extra. */
export type Usage = Tokens & { written: number };

/** `input` includes `cached`. */
export interface Tokens {
  input: number;
  output: number;
  cached: number;
}

export const NO_TOKENS: Tokens = { input: 0, output: 0, cached: 0 };

export function addTokens(a: Tokens, b: Tokens): Tokens {
  return { input: a.input + b.input, output: a.output + b.output, cached: a.cached + b.cached };
}

/** JSON can hold half of a surrogate pair, as an escape. Providers refuse a request that does. */
export function parseWellFormed(json: string): unknown {
  return JSON.parse(json, (_key, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value));
}

/** A call's arguments, if they are a JSON object. No arguments at all count as an empty one. */
export function parseArguments(call: ToolCall): Record<string, unknown> | undefined {
  try {
    const value: unknown = parseWellFormed(call.arguments.trim() || "{}");
    const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
    return isObject ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

/** What comes of asking the model, once the worker has done its retrying. */
export type Thought =
  | { type: "reply"; reply: ModelReply }
  /** The request has to shrink to `fit` tokens. With `refusal`, that is only a guess at why the server said that. */
  | { type: "overflow"; fit: number; refusal: string | null }
  /** A person can mend the cause, and the clone can then go on. */
  | { type: "paused"; pause: Pause }
  | { type: "failed"; reason: string };

/** A request's place in its conversation. */
export interface Turn {
  step: number;
  /** If the request brings the model mail, the number of the last letter. */
  cursor: number | null;
}

/** The request was not made, because the model may first have to be told that a limit is near. */
export interface RunningLow {
  type: "low";
  budget: Budget;
}

/** A reply that was given up. `said` is what had been streamed of it. */
export interface CutShort {
  type: "cut";
  said: string;
}
