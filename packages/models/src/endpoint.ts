import type { ModelProfile, ModelReply, ModelRequest, ToolDefinition, Usage } from "@roslin/protocol";
import type { Family } from "./families.ts";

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
  family: Family;
  baseUrl: string;
  key: string | null;
  /** Where the key came from, for errors. */
  keySource: string;
  /** Sent with every request, beside the key. */
  headers: Record<string, string>;
  /** The secrets in `headers`. */
  secrets: string[];
  params: Record<string, unknown>;
  /** How long the server may send nothing. */
  timeoutMs: number;
  /** Null if its price is unknown. */
  pricing: Pricing | null;
}

export interface Pricing {
  cost(usage: Usage): number;
  /** The price is not this model's own, so what it gives is an estimate. */
  isGuess: boolean;
}

/** What a model and its server accept, as far as that is known. Refused requests correct it. */
export interface Capabilities {
  toolCalls: "native" | "text";
  takesGrammar: boolean;
  /** The field that limits a reply's length. It is null until the protocol's default field has been refused. */
  limitField: "max_tokens" | "max_completion_tokens" | null;
  /** Optional request fields that the server has refused. */
  omitted: string[];
  refusedEfforts: string[];
  /** Tools whose schemas the server has refused, by name. */
  refusedTools: string[];
  takesImages: boolean;
  context: number;
  /** The highest limit on a reply that the server may accept. */
  maxOutput: number;
}

export interface Call {
  capabilities: Capabilities;
  maxOutput: number;
  /** How many more tokens are taken from a server that ignores that limit, before its reply is cut. */
  spareOutput?: number;
  /** The level of effort, in the provider's words. */
  effort: string | null;
  /** The tools that a reply may call, even when the request describes them only in its text. */
  tools: ToolDefinition[];
  headers: Record<string, string>;
  signal: AbortSignal;
  /** The adapter calls this with the body that it is about to send. */
  onSend(body: object): void;
  /** The adapter calls this for every chunk of the reply, with any text in it. */
  onChunk(text?: string): void;
  /** The adapter also calls this for each chunk of visible text, which excludes reasoning and tool calls. */
  onText(text: string): void;
}

/** A call as an adapter gets it. */
export interface AdapterCall extends Call {
  /** The adapter calls this when anything arrives, even a ping that its SDK swallows. */
  onBytes(): void;
}

/** Implements one provider protocol. Retries and timeouts are left to its callers. */
export interface Adapter {
  complete(endpoint: Endpoint, request: ModelRequest, call: AdapterCall): Promise<ModelReply>;
}

export function originOf({ adapter, id, baseUrl }: Pick<Endpoint, "adapter" | "id" | "baseUrl">): string {
  return `${adapter} ${id} ${new URL(baseUrl).host}`;
}
