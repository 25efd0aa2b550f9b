import type { Budget, Outage } from "./admission.ts";
import type { ModelReply } from "./conversation.ts";
import type { Pause } from "./outcome.ts";

/** The result of a model request, after the worker's retries and fallbacks. */
export type ModelResult =
  | { type: "reply"; reply: ModelReply }
  /** The request has to shrink to `fit` tokens. With `refusal`, size is only a guess at why the server refused it. */
  | { type: "overflow"; fit: number; refusal: string | null }
  | Setback;

/** Why a clone cannot go on with its models. */
export type Setback =
  /** The user can fix the cause, and the clone can then go on. */
  | { type: "paused"; pause: Pause }
  /** Its models are out, and the clone can go on when any of them is back. */
  | { type: "outage"; outages: Outage[] }
  | { type: "failed"; reason: string };

/** A request's place in its conversation. */
export interface Turn {
  step: number;
  /** If the request brings the model mail, the number of the last letter. */
  cursor: number | null;
  /** Other requests of the clone may be under way, as an agent's can be. So it gets no allowance. */
  isConcurrent?: boolean;
}

/** The request was not made, because the model may first have to be told that a limit is near. */
export interface RunningLow {
  type: "low";
  budget: Budget;
}

/** A reply that was cancelled. `said` is what had been streamed of it. */
export interface CancelledReply {
  type: "cancelled";
  said: string;
}
