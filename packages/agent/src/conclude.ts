import { formatDuration, type JournalEvent } from "@roslin/protocol";
import { type Clone, done, end } from "./clone.ts";
import { describeResult, explainFailure, runCommand, succeeded } from "./commands.ts";
import { readMail } from "./mail.ts";
import { idle, workingChildren } from "./waiting.ts";

/**
 * Weighs a claim to be done. It stands only when the children have reported, the model has seen all that it was told,
 * and the check passes. Otherwise the model is told why not, and goes on.
 */
export async function conclude(clone: Clone, result: string, by: "plan" | "model"): Promise<JournalEvent> {
  const { state } = clone.journal;
  // Once a check has begun, its result is collected before anything else.
  if (state.intent === null) {
    const mail = await readMail(clone);
    if (mail) return mail;
    const kinds = new Set(clone.model ? state.notes.map((note) => note.kind) : []);
    const wasTold = kinds.has("message") || kinds.has("paused");
    if (!wasTold && workingChildren(state).length > 0) return idle(clone, null);
    if (wasTold || kinds.has("outcome")) return done(clone.voice.say("turns#news"));
  }
  const { check } = clone.brief.spec;
  if (check === null) return end(clone, { status: "succeeded", result: result || null, reason: null, checked: false });
  return runCheck(clone, check, result || null, by);
}

async function runCheck(
  clone: Clone,
  check: string,
  result: string | null,
  by: "plan" | "model",
): Promise<JournalEvent> {
  const { attempts, checkTimeMs } = clone.brief.limits;
  const { intent, failedChecks } = clone.journal.state;
  const verdict = await runCommand(clone, check, {
    waitMs: checkTimeMs,
    overdue: "kill",
    attended: false,
    fresh: true,
  });
  // A check that is lost within the life that began it has wrecked its own sandbox, and would do so again.
  if (verdict.state === "lost" && intent !== null) return { type: "abandoned" };
  if (succeeded(verdict)) return end(clone, { status: "succeeded", result, reason: null, checked: true });

  const failedCheck = by === "model";
  const left = attempts - failedChecks - Number(failedCheck);
  const limit = verdict.state === "killed" ? formatDuration(checkTimeMs) : null;
  if (!clone.model || left <= 0) {
    const reason = `check: ${explainFailure(check, verdict)}${limit ? ` (the limit check_time is ${limit})` : ""}`;
    return end(clone, { status: "failed", result, reason, checked: false });
  }
  const output = await describeResult(clone, verdict);
  const goal = clone.model.isSimple && clone.brief.spec.goals.join("\n");
  return done(clone.voice.say("turns#check-failed", { check, output, left, limit, goal }), { failedCheck });
}
