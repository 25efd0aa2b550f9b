import { messageOf, oneLine } from "@roslin/base";
import type { Usage } from "@roslin/protocol";
import type { Endpoint } from "./endpoint.ts";

/** What the caller should do about an error. */
export type ModelErrorKind =
  /** The same request may work later. */
  | "retry"
  /** The same request may work once all clones have slowed down. */
  | "throttled"
  /** The user has to fix something. */
  | "setup"
  /** The request is too long for the model. */
  | "overflow"
  /** The model wrote a call that its server could not read. */
  | "malformed"
  /** The model refuses to go on with this conversation, and would refuse again. */
  | "declined"
  /** The server cannot read the reasoning that was sent back to it, as after a change of account. */
  | "stale"
  /** The server will never accept this request as it is. */
  | "rejected";

interface Details {
  /** The server refused the request before it began a reply, so it charged nothing. */
  refused: boolean;
  status?: number;
  serverMessage?: string;
  /** The field of the request that the server objects to. */
  param?: string;
  retryAfterMs?: number;
  usage?: Usage | null;
  cause?: unknown;
}

export class ModelError extends Error {
  override readonly name = "ModelError";

  constructor(
    readonly kind: ModelErrorKind,
    message: string,
    readonly details: Details,
  ) {
    super(message, { cause: details.cause });
  }
}

export function brokenStream(endpoint: Endpoint, what = "stopped in the middle of its reply"): ModelError {
  return new ModelError("retry", `${endpoint.name} ${what}`, { refused: false });
}

/** An error that a stream has reported, in the shape of the SDKs' own, so that it is classified in the same way. */
export function streamError(error: unknown): Error {
  return Object.assign(new Error(Object(error).message), { error });
}

export function declined(
  endpoint: Endpoint,
  why: { category?: string | null; explanation?: string | null } | null,
  usage: Usage | null,
): ModelError {
  const category = why?.category ? ` (${oneLine(why.category, 40)})` : "";
  const explanation = why?.explanation ? `: ${oneLine(why.explanation, 400).replace(/\.$/, "")}` : "";
  return new ModelError("declined", `${endpoint.name} refused to go on${category}${explanation}`, {
    refused: false,
    usage,
  });
}

/** The message of the root cause. An SDK's "Connection error" hides the ECONNREFUSED several causes below it. */
export function innermostMessage(error: unknown): string {
  return messageOf(rootCause(error)) || messageOf(error);
}

export function rootCause(error: unknown): unknown {
  const cause = error instanceof AggregateError ? error.errors[0] : error instanceof Error ? error.cause : undefined;
  return cause instanceof Error ? rootCause(cause) : error;
}
