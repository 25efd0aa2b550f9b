import type { SearchHit } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import type { Pace } from "./pacer.ts";

export const MAX_HITS = 8;

/** The service takes this machine for a robot. */
export class BlockedError extends Error {}

export interface SearchRequest {
  url: string;
  headers?: Record<string, string>;
  /** With a body, the request is a POST. */
  body?: string;
}

/** One search service. It says how to ask and how to read the answer, and makes no request itself. */
export interface SearchProvider {
  /** The variables that it needs. With all of them set, it is chosen without being named. */
  needs: string[];
  /** Set for a service that blocks a machine that searches often. `read` then throws `BlockedError`. */
  pace?: Pace;
  defaultUrl(env: Env): string;
  request(query: string, url: string, env: Env): SearchRequest;
  /** Returns the hits, which may be none. For any other answer it throws an error that says what to do. */
  read(status: number, body: string): SearchHit[];
}
