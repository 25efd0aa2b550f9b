import { formatDuration, oneLine } from "@roslin/base";
import type { CommandResult, JournalEvent } from "@roslin/protocol";
import { type Clone, done, hasSmallModel, intend } from "./clone.ts";
import { describeResult, explainFailure, succeeded } from "./commands.ts";

/** Before any work, a check that runs for longer than this is taken not to pass yet. */
const PRECHECK_MS = 15_000;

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

/** A check that passes before any work cannot tell whether the work was done, which the user should know. */
export async function precheck(clone: Clone): Promise<JournalEvent> {
  const command = clone.assignment.spec.check ?? "";
  const { id } = intend(clone, command, null);
  const waitMs = Math.min(PRECHECK_MS, clone.assignment.limits.checkTimeMs);
  const result = await clone.sandbox("run", { ...checkOptions(clone), id, command, waitMs, maxChars: 200 });
  const passes = succeeded(result);
  const msg = passes
    ? `its check already passes, before any work, so it will not show that the work was done: ${oneLine(command, 120)}`
    : "tried its check before any work, and it does not pass yet";
  clone.log({ type: "precheck", level: passes ? "warn" : "info", msg, fields: { passes } });
  const note =
    hasSmallModel(clone) || result.state !== "exited" ? null : clone.prompts.render("turns#prechecked", { passes });
  return done(note, { kind: passes ? "passed_early" : "plain" });
}
