import type { Budget } from "./admission.ts";
import type { ModelReply } from "./conversation.ts";
import type { Pause } from "./outcome.ts";

/** What comes of asking the model, once the worker has done its retrying. */
export type ModelResult =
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
export interface CancelledReply {
  type: "cut";
  said: string;
}
