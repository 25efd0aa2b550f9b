import type { ModelProfile, ModelReply, ModelRequest, ToolDefinition, Usage } from "@roslin/protocol";

export type Wire = "anthropic" | "responses" | "chat" | "local";

/** A model that is ready to be called. It holds a key, so it never leaves the worker. */
export interface Endpoint {
  name: string;
  /** The profile that would give this same endpoint again. */
  profile: ModelProfile;
  /** What a reply's native data is marked with, so that it goes back to this model alone. */
  origin: string;
  wire: Wire;
  id: string;
  baseUrl: string;
  key: string | null;
  /** Where the key came from, for errors. */
  keySource: string;
  params: Record<string, unknown>;
  /** The longest that it may be silent. */
  timeoutMs: number;
  /** Null if its price is unknown. */
  cost: ((usage: Usage) => number) | null;
}

/** How a server wants to be spoken to, as far as that is known. Its refusals correct this. */
export interface Manners {
  toolCalls: "native" | "text";
  takesGrammar: boolean;
  /** The field that limits a reply. Null is the protocol's usual one, not yet refused. */
  limitField: "max_tokens" | "max_completion_tokens" | null;
  /** Optional fields of a request that it has refused. */
  omitted: string[];
  context: number;
  /** The longest reply to ask for, if the context has room for it. */
  maxOutput: number;
}

export interface Call {
  manners: Manners;
  maxOutput: number;
  /** The tools that a reply may call, even when the request describes them only in its text. */
  tools: ToolDefinition[];
  headers: Record<string, string>;
  signal: AbortSignal;
  /** To be called with the request as it goes on the wire. */
  sent(body: object): void;
  /** To be called for each piece of the reply, with its text, to show that the stream is alive. */
  heard(text?: string): void;
  /** To be called too for each piece that is words, and neither thinking nor a call. */
  said(text: string): void;
}

/** One wire protocol. An adapter neither retries nor keeps time. */
export interface Adapter {
  complete(endpoint: Endpoint, request: ModelRequest, call: Call): Promise<ModelReply>;
}
