import { listNames } from "@roslin/base";
import { type CommandResult, goalOf, type JournalEvent, NO_OUTPUT, type Step } from "@roslin/protocol";
import { objection, type Withheld } from "./approval/consent.ts";
import type { Clone } from "./clone.ts";
import { readMail } from "./mail.ts";
import { startChild } from "./tools/clone.ts";
import { actOnFile, proposalFor } from "./tools/files.ts";
import { idle, workingChildren } from "./waiting.ts";

/** A step that has been taken, told of as a command would be. */
export interface Taken {
  type: "taken";
  result: CommandResult;
  child?: string;
}

/** Takes a step of a goal file's `commands` that is not for the shell. An event is what has to come first. */
export async function takeStep(clone: Clone, step: Exclude<Step, string>): Promise<Taken | Withheld | JournalEvent> {
  if (step.action === "wait") return waitFor(clone, step.names);
  if (step.action === "handover") return taken(false, step.text);
  if (step.action === "clone") {
    const { name } = step.child;
    // A retry goes through the commands again, and has its children already.
    if (clone.journal.state.children.has(name)) return taken(true, "");
    const { isSpawned, text } = await startChild(clone, { name, goal: goalOf(step.child) });
    return isSpawned ? { ...taken(true, ""), child: name } : taken(false, text);
  }
  const why = await objection(clone, ...proposalFor(step));
  if (why) return why.type === "open" ? why.next : why;
  const { state, text } = await actOnFile(
    clone,
    step.action === "edit" ? { ...step, unlessMade: true } : { ...step, outright: true },
  );
  return taken(state === "written", text);
}

async function waitFor(clone: Clone, names: string[]): Promise<Taken | JournalEvent> {
  const { state } = clone.journal;
  const mail = await readMail(clone);
  if (mail) return mail;
  if (workingChildren(state).some((name) => names.includes(name))) {
    // The model is told what has come instead, and then decides whether to go on waiting.
    const isWanted = clone.model && state.notes.some(({ kind }) => ["message", "question", "paused"].includes(kind));
    if (isWanted) return taken(false, clone.prompts.render("commands#news"));
    clone.log({ type: "waiting", msg: `waiting for ${listNames(names, 8)}` });
    return idle(clone, null);
  }
  const failures = failedChildren(clone);
  const failed = names.filter((name) => failures.includes(name));
  return taken(failed.length === 0, failed.map((name) => state.children.get(name)).join("\n"));
}

/** Those whose latest outcome is no success. */
export function failedChildren({ mailbox }: Clone): string[] {
  const outcomes = mailbox.known(0).flatMap(({ mail }) => (mail.type === "outcome" ? [mail] : []));
  const latest = new Map(outcomes.map(({ from, outcome }) => [from, outcome.status]));
  return [...latest].flatMap(([name, status]) => (status === "succeeded" ? [] : [name]));
}

function taken(isSuccess: boolean, text: string): Taken {
  const output = { ...NO_OUTPUT, head: text };
  return { type: "taken", result: { state: "exited", exitCode: isSuccess ? 0 : 1, output, job: null } };
}
