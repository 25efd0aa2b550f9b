import { clipMiddle, oneLine } from "@roslin/base";
import type { CommandRequest, CommandResult, Output } from "@roslin/protocol";
import { type Clone, fitted, intend } from "./clone.ts";
import { hurriedByMail } from "./interruptions.ts";
import { summarizeOutput } from "./summary.ts";

const MAX_CHARS = { trim: 8000, summary: 8000, full: 200_000 };

export type CommandOptions = Pick<CommandRequest, "waitMs" | "overdue" | "attended"> & { fresh?: boolean };

export function succeeded(result: CommandResult): boolean {
  return result.state === "exited" && result.exitCode === 0;
}

export function maxChars(clone: Clone): number {
  const { output } = clone.assignment.spec;
  return output === "full" ? MAX_CHARS.full : fitted(clone, MAX_CHARS[output]);
}

/** Runs a command, or after a restart collects the result of the run that an earlier life began. */
export async function runCommand(clone: Clone, command: string, options: CommandOptions): Promise<CommandResult> {
  const isRepeat = clone.journal.state.intent !== null;
  const { fresh = false } = options;
  const { id } = intend(clone, command, fresh ? null : command);
  if (!isRepeat) clone.log({ type: fresh ? "check" : "command", msg: command });
  const running = clone.sandbox("run", { ...options, id, command, fresh, maxChars: maxChars(clone) });
  const isModels = clone.journal.state.tasks[0]?.type === "call" && !fresh;
  const result = await (isModels ? hurriedByMail(clone, id, running) : running);
  logResult(clone, result, Number(id));
  return result;
}

export async function describeResult(clone: Clone, result: CommandResult): Promise<string> {
  const { output } = result;
  const summary =
    clone.assignment.spec.output === "summary" && output.omitted > 0 ? await summarizeOutput(clone, output) : null;
  const trimmed = output.omitted > 0 ? clone.prompts.render("commands#trimmed", output) : output.head;
  const section = result.state === "running" && result.waiting ? "waiting" : result.state;
  return clone.prompts.render(`commands#${section}`, { ...result, output: summary ?? trimmed });
}

export function plainOutput({ head, omitted, tail }: Output): string {
  return omitted > 0 ? `${head}\n… ${omitted} bytes left out …\n${tail}` : head;
}

/** For a person: why a command did not succeed, with its last words. */
export function explainFailure(command: string, result: CommandResult): string {
  const lastLine = plainOutput(result.output).trim().split("\n").at(-1);
  return `\`${oneLine(command, 120)}\` ${endingOf(result)}${lastLine ? `: ${oneLine(lastLine, 200)}` : ""}`;
}

export function logResult(clone: Clone, result: CommandResult, terminal?: number): void {
  const isFailure = result.state !== "running" && !succeeded(result);
  const text = [
    clipMiddle(plainOutput(result.output), MAX_CHARS.trim),
    succeeded(result) ? "" : `[${endingOf(result)}]`,
  ];
  const { output: _output, ...fields } = result;
  clone.log({
    type: "output",
    level: isFailure ? "warn" : "info",
    msg: text.filter(Boolean).join("\n"),
    fields: { ...fields, terminal },
  });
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
