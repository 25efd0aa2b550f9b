import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { formatDuration, formatTokens, formatUsd, plural, RoslinError } from "@roslin/base";
import { type Context, isOnCluster } from "@roslin/daemon";
import { clonesAndPatterns, DEFAULT_BUDGET, modelName, type SwarmSpec } from "@roslin/protocol";
import type { StartOptions } from "../api/options.ts";
import { goalFromWords, loadGoalFile } from "../goals/load.ts";
import { namesAtStart } from "../goals/names.ts";
import { toOverrides } from "../goals/overrides.ts";

/** What a swarm would do, for a user to read before starting it. */
export interface GoalPreview {
  folder: string;
  isNewFolder: boolean;
  /** Its clones change the folder itself, and not copies of it. */
  isInPlace: boolean;
  branch: string | null;
  clones: string[];
  /** Null if the environment, or a cluster's worker, chooses it. */
  model: string | null;
  sandboxes: string[];
  limits: string;
  warnings: string[];
  /** A hash of the goal as it was read, with its options and the files that it includes. */
  digest: string;
}

/** Reads a goal as `Client.start` does, and stores nothing. */
export function previewGoal(context: Context, goal: string | { file: string }, options: StartOptions): GoalPreview {
  const overrides = toOverrides(context, options);
  const { spec, warnings } =
    typeof goal === "string"
      ? goalFromWords(context, goal, overrides)
      : loadGoalFile(context, requirePlainFile(context, goal.file), overrides);
  const { path, mode, branch = null } = spec.workspace;
  const folder = path ?? context.cwd;
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new RoslinError("bad_input", `${folder} is a file. Name a folder to work in.`);
  return {
    folder,
    isNewFolder: !existsSync(folder),
    isInPlace: mode === "shared" && !isOnCluster(context),
    branch,
    clones: namesAtStart(spec),
    model: spec.model && modelName(spec.model),
    sandboxes: [...new Set(clonesAndPatterns(spec).map(({ sandbox }) => sandbox.kind))],
    limits: describeLimits(spec),
    warnings,
    digest: createHash("sha256").update(JSON.stringify(spec)).digest("hex"),
  };
}

/** A pipe or a device could block its reader for ever, and would not read the same twice. */
function requirePlainFile({ cwd }: Context, file: string): string {
  const path = resolve(cwd, file);
  if (existsSync(path) && !statSync(path).isFile())
    throw new RoslinError("bad_input", `${path} is not a plain file. Name a goal file.`);
  return file;
}

function describeLimits({ limits: { usd, tokens, timeMs, steps }, hasDefaultBudget }: SwarmSpec): string {
  const budget = hasDefaultBudget
    ? [
        `${formatUsd(DEFAULT_BUDGET.usd)} (${formatTokens(DEFAULT_BUDGET.tokens)} tokens if a model is free or has no price)`,
      ]
    : [usd !== null && formatUsd(usd), tokens !== null && `${formatTokens(tokens)} tokens`];
  return [...budget, timeMs !== null && formatDuration(timeMs), `${plural(steps, "step")} for each clone`]
    .filter(Boolean)
    .join(", ");
}
