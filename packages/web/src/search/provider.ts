import type { SearchHit } from "@roslin/protocol";
import type { Env } from "@roslin/system";

export const MOST_HITS = 8;

/** One search service. It says how to ask and how to read the answer, and makes no request itself. */
export interface SearchProvider {
  /** The variables that it needs. With all of them set, it is chosen without being named. */
  needs: string[];
  usualUrl(env: Env): string;
  request(query: string, url: string, env: Env): Request;
  /** Throws, in words that say what to do, for anything but results or the lack of them. */
  read(status: number, body: string): SearchHit[];
}
