import { awakeMs, clipMiddle, type Redactor, shellQuote } from "@roslin/base";
import {
  type CommandRequest,
  type CommandResult,
  describeEffect,
  type JobRequest,
  type JobResult,
  type ListText,
  NO_OUTPUT,
} from "@roslin/protocol";
import type { EffectLog } from "./effect-log.ts";
import { readListFile } from "./files/lists.ts";
import type { Jobs } from "./jobs.ts";
import { LiveView } from "./live-view.ts";
import type { Sandbox } from "./sandbox.ts";
import { Command } from "./terminal/command.ts";
import { writeItemVariables } from "./terminal/item-variables.ts";
import type { OutputFolder } from "./terminal/output-folder.ts";
import type { Recorder } from "./terminal/recorder.ts";

interface Dependencies {
  openSandbox(): Promise<Sandbox>;
  effects: EffectLog;
  outputFolder: OutputFolder;
  recorder: Recorder;
  redactor: Redactor;
}

/** Runs one clone's shell commands, each at most once. A command that outlasts its call becomes a job. */
export class Commands {
  readonly liveView: LiveView;
  itemEnv: Record<string, string> = {};
  /** The variables as they were last written for the terminal, in JSON. */
  private writtenEnv: string | null = null;
  private readonly interrupts = new Map<string, AbortController>();
  private readonly trials = new Set<string>();

  constructor(
    readonly jobs: Jobs,
    private readonly deps: Dependencies,
  ) {
    this.liveView = new LiveView(jobs);
  }

  run(request: CommandRequest): Promise<CommandResult> {
    if (request.snapshot !== undefined) this.trials.add(request.id);
    return this.runOnce(request).finally(() => this.trials.delete(request.id));
  }

  private runOnce(request: CommandRequest): Promise<CommandResult> {
    const { openSandbox, effects, outputFolder, recorder, redactor } = this.deps;
    const what = request.fresh ? null : describeEffect(request.command);
    return effects.once<CommandResult>(request.id, what, { state: "lost", output: NO_OUTPUT }, async (begin) => {
      const sandbox = await openSandbox();
      const terminal = await sandbox.acquireTerminal();
      await begin().catch((error) => {
        sandbox.releaseTerminal(terminal);
        throw error;
      });
      return this.interruptible(request.id, async (interrupt) => {
        if (interrupt.reason === "kill") {
          sandbox.releaseTerminal(terminal);
          return { state: "killed", output: NO_OUTPUT };
        }
        this.writeItemEnv(sandbox);
        const stdout = `${sandbox.handle.folders.state}/stdout`;
        const script = request.capturesStdout ? `{ ${request.command}\n} >${shellQuote(stdout)}` : request.command;
        const outputs = { folder: outputFolder, frames: this.liveView.frames, recorder, redactor };
        const command = new Command(sandbox, terminal, { ...request, command: script }, outputs);
        this.liveView.add(command);
        const result = await this.waitFor(command, request, interrupt);
        if (!request.capturesStdout || result.state !== "exited") return result;
        return withStdout(result, await readListFile(sandbox, redactor, stdout, "Its output"), request.maxChars);
      });
    });
  }

  job(request: JobRequest): Promise<JobResult> {
    const what = request.input === null ? null : describeEffect(request.input);
    const lost: JobResult = { state: "lost", output: NO_OUTPUT, job: request.job ?? 0 };
    return this.deps.effects.once<JobResult>(request.id, what, lost, async (begin) => {
      await begin();
      return this.interruptible(request.id, (interrupt) => this.jobs.interact(request, interrupt));
    });
  }

  /** Ends the wait of the `run` or `job` with this id. It can arrive before that call does, so it is kept for it. */
  interrupt(id: string, kill: boolean): null {
    this.interruptOf(id).abort(kill ? "kill" : "stop waiting");
    return null;
  }

  /** Kills every command that runs on other files than the clone's own. */
  endTrials(): void {
    for (const id of this.trials) this.interrupt(id, true);
  }

  writeItemEnv({ launch }: Sandbox): void {
    const json = JSON.stringify(this.itemEnv);
    if (json !== this.writtenEnv) writeItemVariables(launch.folders.shared, this.itemEnv);
    this.writtenEnv = json;
  }

  private async waitFor(command: Command, request: CommandRequest, interrupt: AbortSignal): Promise<CommandResult> {
    const { waitMs, overdue, attended, maxChars } = request;
    const untilMs = awakeMs() + waitMs;
    let status = await command.wait(waitMs, "exit", interrupt);
    // Nobody will answer the prompt, so it gets an end of file, as it would from /dev/null.
    while (status === "waiting" && !attended) {
      command.type("^D");
      status = await command.wait(untilMs - awakeMs(), "exit", interrupt);
    }
    if (status === "overdue" && (overdue === "kill" || interrupt.reason === "kill")) await command.kill();
    const result = command.ending && (await command.result(maxChars));
    if (result) return result;

    const { exitCode } = command;
    const output = await command.capture.take(maxChars);
    const job = this.jobs.add(command, request.command);
    return exitCode === null
      ? { state: "running", job, output, waiting: status === "waiting" }
      : { state: "exited", exitCode, job, output };
  }

  private interruptible<T>(id: string, work: (interrupt: AbortSignal) => Promise<T>): Promise<T> {
    return work(this.interruptOf(id).signal).finally(() => this.interrupts.delete(id));
  }

  private interruptOf(id: string): AbortController {
    const controller = this.interrupts.get(id) ?? new AbortController();
    this.interrupts.set(id, controller);
    return controller;
  }
}

/** Adds what a command wrote to a file, and not to its terminal. The command fails if that cannot be read. */
function withStdout(
  result: Extract<CommandResult, { state: "exited" }>,
  found: ListText,
  maxChars: number,
): CommandResult {
  const { output, exitCode } = result;
  const shown = "text" in found ? clipMiddle(found.text.trimEnd(), maxChars) : found.fault;
  const head = [exitCode === 0 ? output.head : shown, exitCode === 0 ? shown : output.head].filter(Boolean).join("\n");
  const ending = "text" in found ? { stdout: found.text.trimEnd() } : { exitCode: exitCode || 1 };
  return { ...result, output: { ...output, head }, ...ending };
}
