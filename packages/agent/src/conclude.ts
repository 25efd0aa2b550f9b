import { formatDuration, type JournalEvent, oneLine } from "@roslin/protocol";
import { type Clone, done, end, intend } from "./clone.ts";
import { describeResult, explainFailure, runCommand, succeeded } from "./commands.ts";
import { isIsolated } from "./isolation/copy.ts";
import { hasUnseenMessage, readMail } from "./mail.ts";
import { rememberSolution } from "./memories.ts";
import { endTurn, idle, owedAnswers, workingChildren } from "./waiting.ts";

/** A check that is still running by then is taken not to pass yet. */
const PRECHECK_MS = 15_000;

/**
 * Weighs a claim to be done. It stands only when the children have reported, the model has seen all that it was told,
 * and the check passes. Otherwise the model is told why not, and goes on.
 */
export async function conclude(clone: Clone, result: string, by: "plan" | "model"): Promise<JournalEvent> {
  const { state } = clone.journal;
  if (clone.brief.spec.stays) return endTurn(clone, null);
  // Once a check has begun, its result is collected before anything else.
  if (state.intent === null) {
    const mail = await readMail(clone);
    if (mail) return mail;
    const kinds = new Set(clone.model ? state.notes.map((note) => note.kind) : []);
    const wasTold = (await hasUnseenMessage(clone)) || kinds.has("paused") || kinds.has("question");
    const owed = wasTold ? null : await owedAnswers(clone);
    if (owed) return done(owed);
    if (!wasTold && workingChildren(state).length > 0) return idle(clone, null);
    if (wasTold || kinds.has("outcome")) return done(clone.voice.say("turns#news"));
  }
  const { check } = clone.brief.spec;
  if (check === null) return succeed(clone, result || null, false);
  return runCheck(clone, check, result || null, by);
}

function succeed(clone: Clone, result: string | null, checked: boolean): JournalEvent {
  const outcome = { status: "succeeded" as const, result, reason: null, checked };
  if (!isIsolated(clone)) return end(clone, outcome);
  const isCall = clone.journal.state.tasks[0]?.type === "call";
  return done(isCall ? clone.voice.say("workspace#merging") : null, {
    next: { type: "merge", outcome },
    instead: clone.voice.say("turns#closed"),
  });
}

/** A check that passes before any work cannot tell whether the work was done, which the person should know. */
export async function precheck(clone: Clone): Promise<JournalEvent> {
  const command = clone.brief.spec.check ?? "";
  const { id } = await intend(clone, command);
  const waitMs = Math.min(PRECHECK_MS, clone.brief.limits.checkTimeMs);
  const request = { id, command, waitMs, overdue: "kill" as const, attended: false, fresh: true, maxChars: 200 };
  const passes = succeeded(await clone.sandbox("run", request));
  const msg = passes
    ? `its check already passes, before any work, so it will not show that the work was done: ${oneLine(command, 120)}`
    : "tried its check before any work, and it does not pass yet";
  clone.log({ type: "precheck", level: passes ? "warn" : "info", msg, fields: { passes } });
  return done(null, { passedEarly: passes });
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
  if (succeeded(verdict)) {
    await rememberSolution(clone);
    return succeed(clone, result, true);
  }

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
