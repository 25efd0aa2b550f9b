import type { Limits } from "./spec.ts";

/** How one round of a clone ended. */
export interface Outcome {
  status: "succeeded" | "failed" | "stopped" | "skipped";
  result: string | null;
  reason: string | null;
  /** The clone has a `check`, and it passed. */
  checked: boolean;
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
  /** `from` is null for a person. */
  | { type: "message"; from: string | null; text: string }
  | { type: "outcome"; from: string; outcome: Outcome }
  | { type: "paused"; from: string; reason: string }
  /** `exitCode` is null for a job that was lost with its sandbox. */
  | { type: "job"; job: number; command: string; exitCode: number | null; output: string };

/** Mail with its number in the mailbox, from 1. A clone's cursor is the number of the last letter that it has read. */
export interface Letter {
  number: number;
  mail: Mail;
}
