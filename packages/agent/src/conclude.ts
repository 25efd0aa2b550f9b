import { oneLine } from "@roslin/base";
import type { JournalEvent } from "@roslin/protocol";
import { attemptsLeft, checkOptions, describeCheckFailure } from "./check.ts";
import { failedChildren, workingChildren } from "./children.ts";
import { type Clone, done, end, warn } from "./clone.ts";
import { runCommand, succeeded } from "./commands.ts";
import { isIsolated } from "./isolation/copy.ts";
import { hasUnseenMessage, readMail } from "./mail.ts";
import { rememberSolution } from "./memories.ts";
import { challengeReply, resultOfReply } from "./plain-reply.ts";
import { describeNews } from "./reports.ts";
import { endTurn, owedAnswers, waitOrPark } from "./waiting.ts";

interface Claim {
  result: string;
  data?: unknown;
  by: "plan" | "model";
}

/**
 * Judges a claim of success. It is accepted only when the children have reported, the model has seen all its mail,
 * and the check passes. Otherwise the model is told why not, and goes on.
 */
export async function conclude(clone: Clone, given: string, by: "plan" | "model"): Promise<JournalEvent> {
  const { state } = clone.journal;
  const isPlainReply = by === "model" && state.tasks[0]?.type === "finish";
  const result = isPlainReply ? resultOfReply(clone, given) : given;
  if (clone.assignment.spec.isChat) return endTurn(clone, null);
  // Once a check has begun, its result is collected before anything else.
  if (state.intent === null) {
    const mail = await readMail(clone);
    if (mail) return mail;
    const kinds = new Set(clone.model ? state.notes.map((note) => note.kind) : []);
    const wasTold = hasUnseenMessage(clone) || kinds.has("paused") || kinds.has("question");
    const owed = wasTold ? null : await owedAnswers(clone);
    if (owed) return done(owed);
    if (!wasTold && workingChildren(clone).length > 0) return waitOrPark(clone, null);
    // If a plan's children have all succeeded, the model has nothing to decide.
    const hasNews = kinds.has("outcome") && (by === "model" || failedChildren(clone).length > 0);
    if (wasTold || hasNews) {
      const text = clone.prompts.render("turns#news");
      const hasRows = kinds.has("outcome") && clone.mailbox.known(state.seen).some(({ mail }) => "group" in mail);
      return hasRows ? done(`${text}\n\n${await describeNews(clone)}`, { kind: "woke", waited: false }) : done(text);
    }
    const doubt = isPlainReply && challengeReply(clone, result);
    if (doubt) return doubt;
  }
  const { check, result: schema, feeds } = clone.assignment.spec;
  const validated = schema && (await clone.worker("validateResult", { text: result }));
  if (validated && "faults" in validated) {
    const reason = `its result does not fit the schema: ${oneLine(validated.faults, 300)}`;
    warn(clone, reason);
    return reject(clone, { result, by }, reason, async (left) =>
      clone.prompts.render("turns#misfit", { ...validated, left }),
    );
  }
  const claim = validated ? { ...validated, result: JSON.stringify(validated.data), by } : { result, by };
  const faults = feeds && (await clone.worker("validateList", { text: claim.result, by }));
  if (faults) {
    warn(clone, faults);
    return reject(clone, claim, faults, async (left) => clone.prompts.render("turns#no-list", { faults, left }));
  }
  return check === null ? succeed(clone, claim, false) : runCheck(clone, check, claim);
}

/** Sends the model back to work with the reason, unless its attempts are used up. A plan's attempt does not count. */
async function reject(clone: Clone, { result, by }: Claim, reason: string, explain: (left: number) => Promise<string>) {
  const isAttempt = by === "model";
  const left = attemptsLeft(clone, isAttempt);
  if (clone.model && left > 0) return done(await explain(left), { kind: isAttempt ? "rejected" : "plain" });
  return end(clone, { status: "failed", result: result || null, reason, checked: false });
}

async function succeed(clone: Clone, { result, data }: Claim, checked: boolean): Promise<JournalEvent> {
  const outcome = { status: "succeeded" as const, result: result || null, data, reason: null, checked };
  if (!isIsolated(clone))
    return end(clone, { ...outcome, solution: checked ? await rememberSolution(clone) : undefined });
  const isCall = clone.journal.state.tasks[0]?.type === "call";
  return done(isCall ? clone.prompts.render("workspace#merging") : null, {
    kind: "accepted",
    outcome,
    skipText: clone.prompts.render("turns#closed"),
  });
}

async function runCheck(clone: Clone, check: string, claim: Claim): Promise<JournalEvent> {
  const { intent } = clone.journal.state;
  const checked = await runCommand(clone, check, checkOptions(clone));
  // A check that is lost in the incarnation that began it has wrecked its own sandbox, and would do so again.
  if (checked.state === "lost" && intent !== null) return { type: "abandoned" };
  if (clone.assignment.spec.isProbe)
    return end(clone, { status: "succeeded", result: null, data: checked, reason: null, checked: false });
  if (succeeded(checked)) return succeed(clone, claim, true);
  const { reason, explain } = describeCheckFailure(clone, check, checked);
  return reject(clone, claim, reason, explain);
}
