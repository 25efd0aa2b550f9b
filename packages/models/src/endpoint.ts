import type { ModelProfile, ModelReply, ModelRequest, ToolDefinition, Usage } from "@roslin/protocol";

export type AdapterName = "anthropic" | "responses" | "chat" | "local";

/** A model that is ready to be called. It holds a key, so it never leaves the worker. */
export interface Endpoint {
  name: string;
  /** A profile that resolves to this same endpoint. */
  profile: ModelProfile;
  /** Tags the provider-specific part of a reply, so that the part is sent back only to this model. */
  origin: string;
  adapter: AdapterName;
  id: string;
  baseUrl: string;
  key: string | null;
  /** Where the key came from, for errors. */
  keySource: string;
  params: Record<string, unknown>;
  /** How long the server may send nothing. */
  timeoutMs: number;
  /** Null if its price is unknown. */
  cost: ((usage: Usage) => number) | null;
}

/** What a model and its server accept, as far as that is known. Refused requests correct it. */
export interface Capabilities {
  toolCalls: "native" | "text";
  takesGrammar: boolean;
  /** The field that limits a reply's length. It is null until the protocol's default field has been refused. */
  limitField: "max_tokens" | "max_completion_tokens" | null;
  /** Optional request fields that the server has refused. */
  omitted: string[];
  context: number;
  /** The longest reply to ask for, if the context has room for it. */
  maxOutput: number;
}

export interface Call {
  capabilities: Capabilities;
  maxOutput: number;
  /** The tools that a reply may call, even when the request describes them only in its text. */
  tools: ToolDefinition[];
  headers: Record<string, string>;
  signal: AbortSignal;
  /** The adapter calls this with the body that it is about to send. */
  onSend(body: object): void;
  /** The adapter calls this for every chunk of the reply, with any text in it. It shows that the stream is alive. */
  onChunk(text?: string): void;
  /** The adapter also calls this for each chunk of visible text, which excludes reasoning and tool calls. */
  onText(text: string): void;
}

/** Implements one provider protocol. Retries and timeouts are left to its callers. */
export interface Adapter {
  complete(endpoint: Endpoint, request: ModelRequest, call: Call): Promise<ModelReply>;
}
