import type { Allowance } from "./allowance.ts";
import type { Pause } from "./outcome.ts";
import type { Spending } from "./spending.ts";

/** Requests that share a gate share a provider's rate limits, whichever swarm or machine they come from. */
export interface GateSettings {
  /** A hash of the server, the model and the key. */
  name: string;
  rpm?: number;
  tpm?: number;
  concurrency?: number;
}

/** What a request could cost: `most` with the usual limit on its reply, and `least` with the shortest useful one. */
export interface Quote {
  most: Spending;
  least: Spending;
  /** Sharing the budget with other clones does not lower the limit on its reply below this many tokens. */
  minOutput: number;
  /** Set if the provider's rate limit counts neither cache reads nor the limit on a reply: the input that it will count. */
  uncached?: number;
}

export type Admission =
  /**
   * `most` is what was reserved. Its output is the limit for the reply. If the server ignores that, the budget can bear
   * `spareOutput` more tokens. With `allowance`, the reservation covers later turns too.
   */
  | { type: "granted"; most: Spending; spareOutput?: number; allowance?: Allowance }
  | { type: "wait"; why: string | null }
  /** A limit of the swarm or the clone has been reached. */
  | { type: "refused"; pause: Pause }
  /** The endpoint has failed others, so no request is sent to it for a while. */
  | ({ type: "barred" } & ModelProblem);

/**
 * Why a model cannot be used. A `setup` problem needs the user, and the others pass. A rate limit that ends soon is
 * `throttled`, which is no reason to turn to a fallback.
 */
export type ModelProblem = { cause: "setup"; reason: string } | ({ cause: "outage" | "throttled" } & Outage);

/** An endpoint that takes no requests at present. `waitMs` is how long it will not be tried again. */
export interface Outage {
  gate: string;
  reason: string;
  waitMs: number;
}

/** A clone gives up its process rather than wait longer than this for an endpoint. */
export const LONGEST_BUSY_WAIT_MS = 10_000;

/** What a response says about the endpoint's health. It applies to every request at the same gate. */
export type Verdict =
  | { type: "answered" }
  /** `jitter` is from 0 to 1. */
  | { type: "throttled"; reason: string; retryAfterMs: number | null; jitter: number }
  /** `hasResponded` is false if the server could not be reached, or sent nothing. */
  | { type: "failed"; reason: string; retryAfterMs: number | null; hasResponded: boolean }
  | { type: "misconfigured"; reason: string };

/** What a clone has left under the tightest limits above it. Null is no limit. */
export interface Budget {
  steps: number;
  tokens: number | null;
  usd: number | null;
  timeMs: number | null;
  /** Names each limit that is nearly used up, by its key and value. */
  low: string[];
}
