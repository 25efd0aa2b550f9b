import type { ModelRequest, Turn } from "@roslin/protocol";
import type { Speech } from "./speech.ts";

/** One thing that a clone asks of its models, through however many attempts. */
export interface Errand {
  request: ModelRequest;
  /** Null for a request that is no turn of the conversation. */
  turn: Turn | null;
  /** Where the reply's words go as they come, if anyone is to see them. */
  speech: Speech | null;
  /** Aborts when the clone has cut it short, or its process has gone. */
  signal: AbortSignal;
}
