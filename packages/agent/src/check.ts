import { formatDuration } from "@roslin/base";
import type { CommandResult } from "@roslin/protocol";
import type { Clone } from "./clone.ts";
import { describeResult, explainFailure } from "./commands.ts";

/** How every check is run. */
export function checkOptions({ assignment }: Clone) {
  return { waitMs: assignment.limits.checkTimeMs, overdue: "kill" as const, attended: false, fresh: true };
}

/** How many attempts the model has after the failure at hand. */
export function attemptsLeft({ assignment, journal }: Clone, isAttempt = true): number {
  return assignment.limits.attempts - journal.state.failedChecks - Number(isAttempt);
}

/** `reason` is for the user. `explain` words the failure for a model that has `left` more attempts. */
export function describeCheckFailure(clone: Clone, check: string, result: CommandResult) {
  const { limits, spec } = clone.assignment;
  const limit = result.state === "killed" ? formatDuration(limits.checkTimeMs) : null;
  const goal = clone.model?.lacksToolCalling && spec.goals.join("\n");
  return {
    reason: `check: ${explainFailure(check, result)}${limit ? ` (the limit check_time is ${limit})` : ""}`,
    explain: async (left: number) =>
      clone.prompts.render("turns#check-failed", {
        check,
        output: await describeResult(clone, result),
        left,
        limit,
        goal,
      }),
  };
}
