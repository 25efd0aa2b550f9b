import type { ModelProfile, ModelReply, ModelRequest, Price } from "@roslin/protocol";
import type { Provider } from "./providers.ts";

/** A model that is ready to be called. It holds a key, so it never leaves the worker. */
export interface Endpoint {
  name: string;
  /** The profile that would give this same endpoint again. */
  profile: ModelProfile;
  wire: Provider["wire"];
  id: string;
  baseUrl: string;
  /** The provider's own server, as opposed to one that imitates it. */
  official: boolean;
  key: string | null;
  /** Where the key came from, for errors. */
  keySource: string;
  maxOutput: number;
  params: Record<string, unknown>;
  price: Price | undefined;
}

export interface Call {
  headers: Record<string, string>;
  signal: AbortSignal;
  /** To be called for each piece of the reply, to show that the stream is alive. */
  heard(): void;
}

/** One wire protocol. An adapter neither retries nor keeps time. */
export interface Adapter {
  complete(endpoint: Endpoint, request: ModelRequest, call: Call): Promise<ModelReply>;
  listModels(endpoint: Endpoint, signal: AbortSignal): Promise<string[]>;
}

/** An SDK is loaded when it is first needed: each takes longer to load than the rest of the worker. */
export async function adapterFor(endpoint: Endpoint): Promise<Adapter> {
  return endpoint.wire === "anthropic" ? (await import("./anthropic.ts")).anthropic : (await import("./chat.ts")).chat;
}
