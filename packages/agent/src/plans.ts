import type { CommandResult, JournalEvent } from "@roslin/protocol";
import { objection, type Withheld, withhold } from "./approval/consent.ts";
import type { Clone } from "./clone.ts";
import { type CommandOptions, describeResult, runCommand, succeeded } from "./commands.ts";
import { isOvertaken } from "./interruptions.ts";
import { deedOf } from "./memories.ts";

interface Plan {
  commands: string[];
  /** Of the commands that ran. */
  results: CommandResult[];
}

/** `last` is the result of the command that ended it. */
export type PlanEnd = Plan & { type: "over"; last: CommandResult; deed: string | undefined };
/** A person kept its next command from running. */
export type PlanWithheld = Plan & { type: "withheld"; why: Withheld };

/** Runs the next of `commands`. Answers with the event that records it, or with the end, at the first that fails. */
export async function advance(
  clone: Clone,
  commands: string[],
  options: CommandOptions,
): Promise<JournalEvent | PlanEnd | PlanWithheld> {
  const { progress, intent, question, tasks } = clone.journal.state;
  const command = commands[progress.length] ?? "";
  const isCut = intent === null && question === null && (await isOvertaken(clone));
  const why = isCut ? { type: "overtaken" as const } : await objection(clone, { action: "run", text: command });
  if (why) return why.type === "open" ? why.next : { type: "withheld", commands, results: progress, why };

  const last = await runCommand(clone, command, options);
  // One that runs on as a job may be the server that the check needs.
  const isDeed = tasks[0]?.type === "call" && (succeeded(last) || last.state === "running");
  const deed = isDeed ? deedOf(clone, "command", { command }) : undefined;
  if (succeeded(last) && progress.length + 1 < commands.length) return { type: "ran", result: last, deed };
  return { type: "over", commands, results: [...progress, last], last, deed };
}

/** For the model: what ran, what stopped the plan, and what was left. */
export async function describePlan(clone: Clone, { commands, results }: Plan): Promise<string> {
  const ran: { command: string | undefined; result: string }[] = [];
  for (const [at, result] of results.entries()) {
    ran.push({ command: commands[at], result: await describeResult(clone, result) });
  }
  const left = commands.slice(results.length);
  return clone.voice.say("commands#plan", { ran, left, hasLeft: left.length > 0 });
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
