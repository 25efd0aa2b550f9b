import {
  type CommandRequest,
  type CommandResult,
  clipMiddle,
  type JournalEvent,
  type Output,
  oneLine,
} from "@roslin/protocol";
import { type Clone, fitted, intend } from "./clone.ts";
import { summarizeOutput } from "./summary.ts";

const MAX_CHARS = { trim: 8000, summary: 8000, full: 200_000 };

export type CommandOptions = Pick<CommandRequest, "waitMs" | "overdue" | "attended"> & { fresh?: boolean };

/** Where a list of commands stands once it has stopped. `last` is the result of the one that stopped it. */
export interface PlanEnd {
  type: "over";
  commands: string[];
  results: CommandResult[];
  last: CommandResult;
}

export function succeeded(result: CommandResult): boolean {
  return result.state === "exited" && result.exitCode === 0;
}

export function maxChars(clone: Clone): number {
  const { output } = clone.brief.spec;
  return output === "full" ? MAX_CHARS.full : fitted(clone, MAX_CHARS[output]);
}

/** Runs a command, or after a restart collects the result of the run that an earlier life began. */
export async function runCommand(clone: Clone, command: string, options: CommandOptions): Promise<CommandResult> {
  const isRepeat = clone.journal.state.intent !== null;
  const { id } = await intend(clone, command);
  const { fresh = false } = options;
  if (!isRepeat) clone.log({ type: fresh ? "check" : "command", msg: command });
  const result = await clone.sandbox("run", { ...options, id, command, fresh, maxChars: maxChars(clone) });
  logResult(clone, result);
  return result;
}

/** Runs the next of `commands`. Answers with the event that records it, or with the end, at the first that fails. */
export async function advance(
  clone: Clone,
  commands: string[],
  options: CommandOptions,
): Promise<JournalEvent | PlanEnd> {
  const { progress } = clone.journal.state;
  const last = await runCommand(clone, commands[progress.length] ?? "", options);
  if (succeeded(last) && progress.length + 1 < commands.length) return { type: "ran", result: last };
  return { type: "over", commands, results: [...progress, last], last };
}

/** For the model: what ran, what stopped the plan, and what was left. */
export async function describePlan(clone: Clone, { commands, results }: PlanEnd): Promise<string> {
  const ran: { command: string | undefined; result: string }[] = [];
  for (const [at, result] of results.entries()) {
    ran.push({ command: commands[at], result: await describeResult(clone, result) });
  }
  const left = commands.slice(results.length);
  return clone.voice.say("commands#plan", { ran, left, hasLeft: left.length > 0 });
}

export async function describeResult(clone: Clone, result: CommandResult): Promise<string> {
  const { output } = result;
  const summary =
    clone.brief.spec.output === "summary" && output.omitted > 0 ? await summarizeOutput(clone, output) : null;
  const trimmed = output.omitted > 0 ? clone.voice.say("commands#trimmed", output) : output.head;
  const section = result.state === "running" && result.waiting ? "waiting" : result.state;
  return clone.voice.say(`commands#${section}`, { ...result, output: summary ?? trimmed });
}

export function plainOutput({ head, omitted, tail }: Output): string {
  return omitted > 0 ? `${head}\n… ${omitted} bytes left out …\n${tail}` : head;
}

/** For a person: why a command did not succeed, with its last words. */
export function explainFailure(command: string, result: CommandResult): string {
  const lastLine = plainOutput(result.output).trim().split("\n").at(-1);
  return `\`${oneLine(command, 120)}\` ${endingOf(result)}${lastLine ? `: ${oneLine(lastLine, 200)}` : ""}`;
}

export function logResult(clone: Clone, result: CommandResult): void {
  const isFailure = result.state !== "running" && !succeeded(result);
  const text = [
    clipMiddle(plainOutput(result.output), MAX_CHARS.trim),
    succeeded(result) ? "" : `[${endingOf(result)}]`,
  ];
  const { output: _output, ...fields } = result;
  clone.log({ type: "output", level: isFailure ? "warn" : "info", msg: text.filter(Boolean).join("\n"), fields });
}

function endingOf(result: CommandResult): string {
  switch (result.state) {
    case "exited":
      return `exited with ${result.exitCode}`;
    case "running":
      return `${result.waiting ? "may be waiting for input" : "is still running"} as job ${result.job}`;
    case "killed":
      return "was killed";
    case "lost":
      return "was interrupted";
  }
}
