import { clipMiddle, oneLine } from "@roslin/base";
import type { CommandRequest, CommandResult, Output, TaskResult } from "@roslin/protocol";
import { type Clone, fitToModel, intend, scaleToModel, warn } from "./clone.ts";
import { withFolderGuides } from "./guidance.ts";
import { interruptOnMail } from "./interruptions.ts";
import { summarizeOutput } from "./summarize.ts";

const MAX_CHARS = { trim: 8000, summary: 8000, full: 200_000 };

const MAX_WAIT_SECONDS = 3600;

export type CommandOptions = Pick<CommandRequest, "waitMs" | "overdue" | "attended" | "capturesStdout"> & {
  fresh?: boolean;
};

export function succeeded(result: CommandResult): boolean {
  return result.state === "exited" && result.exitCode === 0;
}

export function maxChars(clone: Clone): number {
  const { output } = clone.assignment.spec;
  if (output === "full") return MAX_CHARS.full;
  // Summaries are chosen to keep the context short, so a larger one does not put them off.
  return output === "summary" ? fitToModel(clone, MAX_CHARS.summary) : scaleToModel(clone, MAX_CHARS.trim);
}

export function toWaitMs(seconds: number): number {
  return Math.min(Math.max(seconds, 0), MAX_WAIT_SECONDS) * 1000;
}

/** Runs a command. After a restart, it collects the result of the run that an earlier incarnation began. */
export async function runCommand(clone: Clone, command: string, options: CommandOptions): Promise<CommandResult> {
  const isRepeat = clone.journal.state.intent !== null;
  const { fresh = false } = options;
  // Only a check runs in a fresh shell. It is safe to repeat, so it need not be recognised after a power cut.
  const { id } = intend(clone, command, fresh ? null : command);
  if (!isRepeat) clone.log({ type: fresh ? "check" : "command", msg: command });
  const running = withFolderGuides(clone, (guides) =>
    clone.sandbox("run", { ...options, id, command, fresh, guides, maxChars: maxChars(clone) }),
  );
  const isFromModel = clone.journal.state.tasks[0]?.type === "call" && !fresh;
  const result = await (isFromModel ? interruptOnMail(clone, id, running) : running);
  logResult(clone, result, Number(id));
  return result;
}

/** How a task ends whose last command gave `result`. */
export function toTaskResult(result: CommandResult, more: { action?: string; waited: boolean }): TaskResult {
  return result.state === "running"
    ? { kind: "job_started", job: result.job, ...more }
    : { kind: "executed", succeeded: succeeded(result), ...more };
}

/** Tells the model of the commands that ran, with their `results`, and of those that were left. */
export async function describeSequence(clone: Clone, commands: string[], results: CommandResult[]): Promise<string> {
  const ran: { command: string | undefined; result: string }[] = [];
  for (const [at, result] of results.entries())
    ran.push({ command: commands[at], result: await describeResult(clone, result) });
  const left = commands.slice(results.length);
  return clone.prompts.render("commands#plan", { ran, left, hasLeft: left.length > 0 });
}

export async function describeResult(clone: Clone, result: CommandResult): Promise<string> {
  const { output } = result;
  const summary =
    clone.assignment.spec.output === "summary" && output.omitted > 0 ? await summarizeOutput(clone, output) : null;
  const trimmed = output.omitted > 0 ? clone.prompts.render("commands#trimmed", output) : output.head;
  const section = result.state === "running" && result.waiting ? "waiting" : result.state;
  return withNotices(
    clone,
    clone.prompts.render(`commands#${section}`, { ...result, output: summary ?? trimmed }),
    result,
  );
}

export function withNotices({ prompts }: Clone, text: string, { notices = [] }: { notices?: string[] }): string {
  return [text, ...notices.map((notice) => prompts.render("commands#notice", { notice }))].join("\n");
}

export function logNotices(clone: Clone, { notices = [] }: { notices?: string[] }): void {
  for (const msg of notices) warn(clone, msg);
}

export function plainOutput({ head, omitted, tail }: Output): string {
  return omitted > 0 ? `${head}\n… ${omitted} bytes left out …\n${tail}` : head;
}

/** Tells the user why a command did not succeed, with the last line of its output and the first notice. */
export function explainFailure(command: string, result: CommandResult): string {
  const lastLine = plainOutput(result.output).trim().split("\n").at(-1);
  const [notice] = result.notices ?? [];
  const detail = `${lastLine ? `: ${oneLine(lastLine, 200)}` : ""}${notice ? ` (${notice})` : ""}`;
  return `\`${oneLine(command, 120)}\` ${endingOf(result)}${detail}`;
}

export function logResult(clone: Clone, result: CommandResult, terminal?: number): void {
  const isFailure = result.state !== "running" && !succeeded(result);
  const text = [
    clipMiddle(plainOutput(result.output), MAX_CHARS.trim),
    succeeded(result) ? "" : `[${endingOf(result)}]`,
  ];
  const { output: _output, notices: _notices, ...fields } = result;
  clone.log({
    type: "output",
    level: isFailure ? "warn" : "info",
    msg: text.filter(Boolean).join("\n"),
    fields: { ...fields, stdout: undefined, terminal },
  });
  logNotices(clone, result);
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
