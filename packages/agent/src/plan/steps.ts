import { listNames } from "@roslin/base";
import { goalOf, type JournalEvent, NO_OUTPUT, type Step } from "@roslin/protocol";
import type { ProposedStep } from "../approval/consent.ts";
import { failedChildren, spawnChild, workingChildren } from "../children.ts";
import type { Clone } from "../clone.ts";
import { type CommandOptions, runCommand } from "../commands.ts";
import { actOnFile, proposeChange } from "../files.ts";
import { readMail } from "../mail.ts";
import { waitOrPark } from "../waiting.ts";

export function proposeStep(step: Step): ProposedStep | null {
  if (typeof step === "string") return { action: "run", text: step };
  return "path" in step ? proposeChange(step) : null;
}

/** Takes one step of a plan. Returns `ran`, also for a step that failed, or another event that has to come first. */
export async function takeStep(clone: Clone, step: Step, options: CommandOptions): Promise<JournalEvent> {
  if (typeof step === "string") return { type: "ran", result: await runCommand(clone, step, options) };
  if (step.action === "wait") return waitFor(clone, step.names);
  if (step.action === "handover") return ran(false, step.text);
  if (step.action === "clone") {
    const { name } = step.child;
    // A retry goes through the steps again, and already has its children.
    if (clone.journal.state.children.has(name)) return ran(true, "");
    const { isSpawned, text } = await spawnChild(clone, { name, goal: goalOf(step.child) });
    return isSpawned ? ran(true, "", { child: name }) : ran(false, text);
  }
  const change = step.action === "edit" ? { ...step, unlessMade: true } : { ...step, outright: true };
  const { result, text } = await actOnFile(clone, change);
  return result.state === "written" ? ran(true, text, { wrote: step.path }) : ran(false, text);
}

async function waitFor(clone: Clone, names: string[]): Promise<JournalEvent> {
  const { state } = clone.journal;
  const mail = await readMail(clone);
  if (mail) return mail;
  if (workingChildren(clone).some((name) => names.includes(name))) {
    // Other news ends the plan, and the model decides whether to go on waiting.
    const hasNews = clone.model && state.notes.some(({ kind }) => ["message", "question", "paused"].includes(kind));
    if (hasNews) return ran(false, clone.prompts.render("commands#news"));
    clone.log({ type: "waiting", msg: `waiting for ${listNames(names, 8)}` });
    return waitOrPark(clone, null);
  }
  const failures = failedChildren(clone);
  const failed = names.filter((name) => failures.includes(name));
  return ran(failed.length === 0, failed.map((name) => state.children.get(name)).join("\n"));
}

/** Reports a step as if it had been a command. */
function ran(isSuccess: boolean, text: string, more?: { child?: string; wrote?: string }): JournalEvent {
  const output = { ...NO_OUTPUT, head: text };
  return { type: "ran", result: { state: "exited", exitCode: isSuccess ? 0 : 1, output, job: null }, ...more };
}
