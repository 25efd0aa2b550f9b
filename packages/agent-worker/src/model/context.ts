import type { Model } from "@roslin/models";
import type { ModelProblem, ModelRequest, Part, ToolDefinition, Turn } from "@roslin/protocol";
import type { CloneContext } from "../context.ts";
import type { BudgetClient, OwnJournal } from "./budget.ts";
import type { TextStream } from "./text-stream.ts";

/** What one incarnation has learnt from its requests to one model. */
export interface History {
  /** The size of the last turn in tokens, if the model rejected it for no known reason. */
  rejectedSize?: number;
  /** The limit at which its reply was last cut off. */
  cutAt: number;
  /** Why the model is skipped, if there is a fallback, and until when. */
  skipped?: { why: Unusable; untilMs: number };
  /** The size of the last turn that it answered, which the provider has cached. */
  answered?: { estimate: number; atMs: number };
}

/** What the model calls of one incarnation share. */
export interface ModelContext extends CloneContext {
  budget: BudgetClient;
  historyWith(model: Model): History;
  /** Reasoning and images that a server could not read, and that are left out from then on. */
  unreadable: WeakSet<Part>;
  journal: OwnJournal;
  warnOnce(key: string, message: string): void;
}

/** A model that has `declined` a conversation, or `rejected` a request, is still of use to the other clones. */
export type Unusable = { type: "unusable" } & (ModelProblem | { cause: "declined" | "rejected"; reason: string });

export function unusable(cause: "setup" | "declined" | "rejected", reason: string): Unusable {
  return { type: "unusable", cause, reason };
}

export interface ModelCall {
  request: ModelRequest;
  /** Null for a request outside the conversation, which has no stream either. */
  turn: Turn | null;
  stream: TextStream | null;
  /** The clone's `utility_model` may answer it. */
  isUtility?: boolean;
  /** Aborts when the clone cancels the call, or its process exits. */
  signal: AbortSignal;
}

/** A call whose request has been converted for one specific model. */
export interface ConvertedCall extends ModelCall {
  /** The size of the request in tokens. */
  estimate: number;
  /** The tools that the reply may call, even if the request describes them only in its text. */
  tools: ToolDefinition[];
}
