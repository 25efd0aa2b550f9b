import type { Limits } from "./limits.ts";
import type { ChangedFiles, Commit, Snapshot } from "./workspace.ts";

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
  /** A child's work, as the commits that it becomes. */
  commits?: Commit[];
  /** The ignored files that it made in an isolated workspace. */
  outputs?: Snapshot;
  files?: ChangedFiles;
  /** Why a judge chose it as the winner of its race. */
  judgement?: string;
  /** The memory of its solution. */
  solution?: { namespace: string; id: string };
}

/** How the `reason` of a clone whose `setup` has failed begins. */
export const SETUP_FAILED = "setup: ";

export function unsuccessful(status: Exclude<Outcome["status"], "succeeded">, reason: string): Outcome {
  return { status, result: null, reason, checked: false };
}

/** Why a clone or a swarm is paused. */
export interface Pause {
  reason: string;
  /** The limit that was reached, and the clone that set it, or null for the swarm. */
  limit?: { key: keyof Limits; owner: string | null; value: number };
}
