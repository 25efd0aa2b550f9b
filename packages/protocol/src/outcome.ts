import type { Answer } from "./question.ts";
import type { Limits } from "./spec.ts";
import type { Snapshot } from "./workspace.ts";

/** How one round of a clone ended. */
export interface Outcome {
  status: "succeeded" | "failed" | "stopped" | "skipped";
  result: string | null;
  /** `result` as a value that fits the clone's schema, if it has one. */
  data?: unknown;
  reason: string | null;
  /** The clone has a `check`, and it passed. */
  checked: boolean;
  /** In an isolated workspace: the merge of a success, or else the clone's own files, which nothing has merged. */
  snapshot?: Snapshot;
}

export function unsuccessful(status: Exclude<Outcome["status"], "succeeded">, reason: string): Outcome {
  return { status, result: null, reason, checked: false };
}

/** Why work stands still until someone resumes it. */
export interface Pause {
  reason: string;
  /** The limit that was reached, and the clone that set it, or null for the swarm. */
  limit?: { key: keyof Limits; owner: string | null; value: number };
}

/** What a clone can find in its mailbox. */
export type Mail =
  /** `from` is null for a person. With `now`, the reply under way is cut, and calls that have not begun are dropped. */
  | { type: "message"; from: string | null; text: string; now?: boolean }
  /** A person has stopped the turn. The clone does nothing more until it is told something. */
  | { type: "hush"; from: null }
  | { type: "question"; from: string; text: string }
  /** `ticket` is the one that the clone gave its question. */
  | { type: "answer"; ticket: string; answer: Answer }
  /** It may now be first in line to merge. The model is not told. */
  | { type: "turn" }
  | { type: "outcome"; from: string; outcome: Outcome }
  | { type: "paused"; from: string; reason: string }
  /** `exitCode` is null for a job that was lost with its sandbox. */
  | { type: "job"; job: number; command: string; exitCode: number | null; output: string };

export function isFromPerson(mail: Mail): boolean {
  return "from" in mail && mail.from === null;
}

/** Mail with its number in the mailbox, from 1. A clone's cursor is the number of the last letter that it has read. */
export interface Letter {
  number: number;
  mail: Mail;
}
