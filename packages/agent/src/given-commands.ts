import { formatDuration, oneLine } from "@roslin/base";
import { type JournalEvent, unsuccessful } from "@roslin/protocol";
import { type Clone, done, end, leave } from "./clone.ts";
import { explainFailure, plainOutput, succeeded } from "./commands.ts";
import { arrive, isIsolated } from "./isolation/copy.ts";
import { advance, describePlan, type PlanEnd, type PlanWithheld, traceOf, withholdPlan } from "./plans.ts";

/** The goal file's `setup`. The work cannot go on without it, so a failure ends the clone. */
export async function runSetup(clone: Clone): Promise<JournalEvent> {
  const { spec, limits } = clone.assignment;
  const wasBegun = clone.journal.state.intent !== null;
  const step = await advance(clone, spec.setup, { waitMs: limits.commandTimeMs, overdue: "kill", attended: false });
  if (step.type === "withheld") return afterDenial(clone, step);
  if (step.type !== "over") return step;
  // Unless it has wrecked its own sandbox, there is a safe way to run it again: in a copy where it has not run.
  if (step.last.state === "lost" && isIsolated(clone) && wasBegun) return arrive(clone, true);
  if (succeeded(step.last)) return done(null, { kind: "set_up", completed: spec.setup });
  // In a new copy of work that is half done, such as a lock file with a conflict in it, the model can mend the cause.
  const { suspended, steps } = clone.journal.state;
  if (!clone.model || !isIsolated(clone) || (suspended === null && steps === 0)) return giveUp(clone, step, "setup: ");
  return done(clone.prompts.render("workspace#setup-failed", { plan: await describePlan(clone, step) }));
}

/** The goal file's `commands`: a try at the whole job, which the model takes over if it fails. */
export async function runPlan(clone: Clone): Promise<JournalEvent> {
  const { spec, limits } = clone.assignment;
  if (spec.commands.length === 0) return done(null, { kind: "plan_succeeded", result: "" });
  const attended = clone.model !== null;
  const overdue = attended ? "job" : "kill";
  const step = await advance(clone, spec.commands, { waitMs: limits.commandTimeMs, overdue, attended });
  if (step.type === "withheld") return afterDenial(clone, step);
  if (step.type !== "over") return step;

  const report = attended ? clone.prompts.render("turns#tried", { plan: await describePlan(clone, step) }) : null;
  if (succeeded(step.last))
    return done(report, {
      kind: "plan_succeeded",
      result: plainOutput(step.last.output),
    });
  return attended ? done(report, traceOf(step)) : giveUp(clone, step, "");
}

/** A model can find another way. With none, there is no other way. */
async function afterDenial(clone: Clone, plan: PlanWithheld): Promise<JournalEvent> {
  if (clone.model) return withholdPlan(clone, plan);
  const feedback = plan.why.type === "denied" && plan.why.feedback ? `: ${oneLine(plan.why.feedback, 200)}` : "";
  const command = oneLine(plan.commands[plan.results.length] ?? "", 120);
  return end(clone, unsuccessful("failed", `\`${command}\` was denied${feedback}`));
}

function giveUp(clone: Clone, { commands, results, last }: PlanEnd, prefix: string): JournalEvent {
  const command = commands[results.length - 1] ?? "";
  if (last.state === "lost") return afterLoss(clone, command);
  const limit = ` (the limit command_time is ${formatDuration(clone.assignment.limits.commandTimeMs)})`;
  return end(
    clone,
    unsuccessful("failed", prefix + explainFailure(command, last) + (last.state === "killed" ? limit : "")),
  );
}

/** Nobody knows how far a lost command got, so only a person's `resume` runs it again. */
function afterLoss(clone: Clone, command: string): JournalEvent {
  const wasResumed = (clone.journal.state.intent?.resumes ?? 0) < clone.assignment.resumes;
  if (wasResumed) return { type: "abandoned" };
  const reason = `\`${oneLine(command, 120)}\` was interrupted and may have done part of its work; resuming runs it again`;
  return leave(clone, { type: "paused", pause: { reason } });
}
