import { type CommandResult, describeStep, type JournalEvent, type Step, type TaskResult } from "@roslin/protocol";
import { objection, type Withheld, withhold } from "./approval/consent.ts";
import type { Clone } from "./clone.ts";
import { type CommandOptions, describeResult, runCommand, succeeded } from "./commands.ts";
import { isOvertaken } from "./interruptions.ts";
import { describeAction } from "./memories.ts";
import { takeStep } from "./steps.ts";

interface Plan {
  commands: string[];
  /** Of the commands that ran. */
  results: CommandResult[];
}

/** `last` is the result of the command that ended it. */
export type PlanEnd = Plan & { type: "over"; last: CommandResult; action: string | undefined };
/** A person kept its next command from running. */
export type PlanWithheld = Plan & { type: "withheld"; why: Withheld };

/** Takes the next of `steps`. Answers with the event that records it, or with the end, at the first that fails. */
export async function advance(
  clone: Clone,
  steps: Step[],
  options: CommandOptions,
): Promise<JournalEvent | PlanEnd | PlanWithheld> {
  const { progress, intent, question, tasks } = clone.journal.state;
  const commands = steps.map(describeStep);
  const command = steps[progress.length] ?? "";
  const withheld = (why: Withheld): PlanWithheld => ({ type: "withheld", commands, results: progress, why });
  const over = (last: CommandResult, action?: string): PlanEnd => ({
    type: "over",
    commands,
    results: progress.length < steps.length ? [...progress, last] : progress,
    last,
    action,
  });
  // A last step that is not for the shell has been recorded like any other.
  const previous = progress.at(-1);
  if (previous && progress.length === steps.length) return over(previous);

  if (typeof command !== "string") {
    const step = await takeStep(clone, command);
    if (step.type === "denied" || step.type === "overtaken") return withheld(step);
    if (step.type !== "taken") return step;
    return succeeded(step.result) ? { ...step, type: "ran" } : over(step.result);
  }

  const isCut = intent === null && question === null && isOvertaken(clone);
  const why = isCut ? { type: "overtaken" as const } : await objection(clone, { action: "run", text: command });
  if (why) return why.type === "open" ? why.next : withheld(why);

  const last = await runCommand(clone, command, options);
  // One that runs on as a job may be the server that the check needs.
  const isDeed = tasks[0]?.type === "call" && (succeeded(last) || last.state === "running");
  const action = isDeed ? describeAction(clone, "command", { command }) : undefined;
  return succeeded(last) && progress.length + 1 < steps.length
    ? { type: "ran", result: last, action }
    : over(last, action);
}

/** What the record of a plan's end says of its last command. */
export function traceOf({ last, action }: PlanEnd, waited = false): TaskResult {
  return last.state === "running"
    ? { kind: "job_started", job: last.job, action, waited }
    : { kind: "executed", succeeded: succeeded(last), action, waited };
}

/** For the model: what ran, what stopped the plan, and what was left. */
export async function describePlan(clone: Clone, { commands, results }: Plan): Promise<string> {
  const ran: { command: string | undefined; result: string }[] = [];
  for (const [at, result] of results.entries()) {
    ran.push({ command: commands[at], result: await describeResult(clone, result) });
  }
  const left = commands.slice(results.length);
  return clone.prompts.render("commands#plan", { ran, left, hasLeft: left.length > 0 });
}

export async function withholdPlan(clone: Clone, plan: PlanWithheld): Promise<JournalEvent> {
  const isPlain = plan.commands.length === 1 && clone.journal.state.tasks[0]?.type === "call";
  return withhold(
    clone,
    plan.why,
    plan.commands[plan.results.length] ?? "",
    isPlain ? "" : await describePlan(clone, plan),
  );
}
