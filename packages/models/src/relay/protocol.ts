import type { ReplyFault, Usage } from "@roslin/protocol";
import type { Call, Endpoint } from "../endpoint.ts";

export type Json = Record<string, unknown>;

/** Reads a reply that is on its way to an agent. */
export interface ReplyReader {
  /** Takes one event of a stream, and returns the text in it. It throws for an event that reports an error. */
  add(event: Json): string;
  /** Takes a reply that was not streamed. */
  addWhole(reply: Json): void;
  usage(): Usage | null;
  /** Why the reply has ended. It is undefined until the reply has said, and null if nothing was wrong. */
  fault(): ReplyFault | null | undefined;
}

/** What it takes to pass an agent's requests on in one provider protocol. */
export interface Relay {
  /** The path of its requests, from a base URL that ends in `/v1`. */
  path: string;
  /**
   * The fields that an agent may set. Any other is dropped, since it could cost more than is reserved, or reach what the
   * user has stored at the provider.
   */
  fields: string[];
  /** Whether the agent runs this tool itself. One that the provider runs would be outside the sandbox and the budget. */
  isLocalTool(tool: Json): boolean;
  /** The limit that the agent has asked for. */
  limitOf(body: Json): unknown;
  /** Sets the limit on the reply, the effort and the request for usage. */
  complete(body: Json, endpoint: Endpoint, call: Call): Json;
  reader(endpoint: Endpoint): ReplyReader;
}
