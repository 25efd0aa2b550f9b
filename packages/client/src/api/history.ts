import type { Overrides } from "@roslin/goal-file/overrides";
import type { FileStat } from "@roslin/protocol";
import type { LimitsDefinition } from "./definition.ts";

export interface ForkOptions extends Pick<Overrides, "model" | "baseUrl" | "effort" | "debug" | "notify"> {
  /** The last step that the fork keeps. Steps count from 1, and 0 keeps none. */
  at: number;
  /** An instruction, which the fork reads before it goes on. */
  tell?: string;
  name?: string;
  limits?: LimitsDefinition;
  detach?: boolean;
}

export interface BisectOptions {
  /** A command that passes at the base and fails at the end. It exits with 125 on files that it cannot judge. */
  check: string;
  /** `parallel` is the number of sandboxes, and `check_time` the time for each run of the check. */
  limits?: LimitsDefinition;
  /** Runs the swarm's `setup` for each check, even if its `approve` asks for consent to that. */
  approve?: "never";
  signal?: AbortSignal;
}

export interface Bisected {
  swarm: string;
  /** Only `found` and `ambiguous` name a culprit. It is ambiguous if the check could not judge the files just before. */
  status: "found" | "ambiguous" | "passes_at_end" | "skipped_at_end" | "fails_at_base" | "flaky";
  /** Null if your own files broke the check, as `resume --failed` sent them. */
  clone: string | null;
  step: number | null;
  command: string | null;
  /** What the model wrote or thought in that step, before it acted. */
  said: string | null;
  files: FileStat[];
  /** What the command changed, as a patch for reading. It is cut after 100 KB. */
  diff: string;
  /** How the check ended where it failed. */
  output: string | null;
  /** The steps just before, any of which may be the culprit instead. */
  skipped: { clone: string | null; step: number | null }[];
  /** The command that goes on from just before. */
  fork: string | null;
  /** How often the check was run. */
  checks: number;
}
