import { formatDuration, oneLine } from "@roslin/base";
import {
  type CommandResult,
  describeStep,
  type JournalEvent,
  SETUP_FAILED,
  type Step,
  unsuccessful,
} from "@roslin/protocol";
import { type Refusal, seekConsent, withhold } from "../approval/consent.ts";
import { type Clone, done, end, leave } from "../clone.ts";
import {
  type CommandOptions,
  describeSequence,
  explainFailure,
  plainOutput,
  succeeded,
  toTaskResult,
} from "../commands.ts";
import { isIsolated, openCopy } from "../isolation/copy.ts";
import { proposeStep, takeStep } from "./steps.ts";

// A plan is a list of steps from the goal file: its `setup` or its `commands`. It stops at the first step that fails.

interface PlanEnd {
  type: "over";
  /** Every step in one line, and the results of those that were taken. */
  commands: string[];
  results: CommandResult[];
  last: CommandResult;
}

/** Takes the next step of `setup`. The work cannot go on without it, so a failure ends the clone. */
export async function runSetup(clone: Clone): Promise<JournalEvent> {
  const { spec, limits } = clone.assignment;
  const wasBegun = clone.journal.state.intent !== null;
  const plan = await advance(clone, spec.setup, { waitMs: limits.commandTimeMs, overdue: "kill", attended: false });
  if (plan.type !== "over") return plan;
  // A lost command can safely be run again in a new copy. One lost in this incarnation wrecked its own sandbox.
  if (plan.last.state === "lost" && isIsolated(clone) && wasBegun) return openCopy(clone, true);
  if (succeeded(plan.last)) return done(null, { kind: "set_up", completed: spec.setup });
  // In a new copy of unfinished work, such as a lock file with a conflict in it, the model can fix the cause.
  const { suspended, steps } = clone.journal.state;
  if (!clone.model || !isIsolated(clone) || (suspended === null && steps === 0))
    return giveUp(clone, plan, SETUP_FAILED);
  return done(await report(clone, "workspace#setup-failed", plan));
}

/** Takes the next step of `commands`. They are an attempt at the whole goal, and the model takes over if they fail. */
export async function runPlan(clone: Clone): Promise<JournalEvent> {
  const { spec, limits } = clone.assignment;
  if (spec.lists) return end(clone, await clone.worker("listItems", spec.lists));
  if (spec.commands.length === 0) return done(null, { kind: "plan_succeeded", result: "" });
  const attended = clone.model !== null;
  const overdue = attended ? "job" : "kill";
  // A terminal would mix warnings into a list, lay it out in columns and cut it short.
  const capturesStdout = spec.feeds && clone.journal.state.progress.length === spec.commands.length - 1;
  const plan = await advance(clone, spec.commands, { waitMs: limits.commandTimeMs, overdue, attended, capturesStdout });
  if (plan.type !== "over") return plan;

  const text = attended ? await report(clone, "turns#tried", plan) : null;
  const result = ("stdout" in plan.last ? plan.last.stdout : null) ?? plainOutput(plan.last.output);
  if (succeeded(plan.last)) return done(text, { kind: "plan_succeeded", result });
  return attended ? done(text, toTaskResult(plan.last, { waited: false })) : giveUp(clone, plan, "");
}

/** Takes the next of `steps`. Returns the event to record, or the plan's end if no step is to follow. */
async function advance(clone: Clone, steps: Step[], options: CommandOptions): Promise<JournalEvent | PlanEnd> {
  const { progress } = clone.journal.state;
  const commands = steps.map(describeStep);
  // A last step that is not a shell command is recorded like any other, and the plan ends afterwards.
  const previous = progress.at(-1);
  if (previous && progress.length === steps.length)
    return { type: "over", commands, results: progress, last: previous };

  const step = steps[progress.length] ?? "";
  const refusal = await seekConsent(clone, proposeStep(step));
  if (refusal) return refusal.type === "open" ? refusal.next : afterRefusal(clone, refusal, commands);

  const event = await takeStep(clone, step, options);
  if (event.type !== "ran") return event;
  const isLastCommand = typeof step === "string" && progress.length + 1 >= steps.length;
  if (succeeded(event.result) && !isLastCommand) return event;
  return { type: "over", commands, results: [...progress, event.result], last: event.result };
}

async function report(clone: Clone, prompt: string, { commands, results }: PlanEnd): Promise<string> {
  return clone.prompts.render(prompt, { plan: await describeSequence(clone, commands, results) });
}

/** A model can find another way. A clone without one fails. */
async function afterRefusal(clone: Clone, refusal: Refusal, commands: string[]): Promise<JournalEvent> {
  const { progress } = clone.journal.state;
  const command = commands[progress.length] ?? "";
  if (clone.model) return withhold(clone, refusal, command, await describeSequence(clone, commands, progress));
  const feedback = refusal.type === "denied" && refusal.feedback ? `: ${oneLine(refusal.feedback, 200)}` : "";
  return end(clone, unsuccessful("failed", `\`${oneLine(command, 120)}\` was denied${feedback}`));
}

function giveUp(clone: Clone, { commands, results, last }: PlanEnd, prefix: string): JournalEvent {
  const command = commands[results.length - 1] ?? "";
  if (last.state === "lost") return afterLoss(clone, command);
  const limit = ` (the limit command_time is ${formatDuration(clone.assignment.limits.commandTimeMs)})`;
  const reason = prefix + explainFailure(command, last) + (last.state === "killed" ? limit : "");
  return end(clone, unsuccessful("failed", reason));
}

/** Nobody knows how far a lost command got, so only the user's `resume` runs it again. */
function afterLoss(clone: Clone, command: string): JournalEvent {
  const wasResumed = (clone.journal.state.intent?.resumes ?? 0) < clone.assignment.resumes;
  if (wasResumed) return { type: "abandoned" };
  const reason = `\`${oneLine(command, 120)}\` was interrupted and may have done part of its work; resuming runs it again`;
  return leave(clone, { type: "paused", pause: { reason } });
}
