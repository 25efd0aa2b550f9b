import { oneLine } from "@roslin/base";
import { type CommandResult, type JobRequest, type JobResult, type Mail, NO_OUTPUT } from "@roslin/protocol";
import { readJson, replaceFile } from "@roslin/system";
import type { Command } from "./terminal/command.ts";

const LAST_OUTPUT_CHARS = 3000;

interface JobsFile {
  count: number;
  /** The command of each job whose end the clone has not been told of. */
  open: Record<string, string>;
}

interface Job {
  command: Command;
  /** A `job` call is waiting for it, so the call's answer will report its end and no mail is needed. */
  isWatched: boolean;
  result: Promise<CommandResult | null> | null;
}

/** One clone's jobs. The clone hears of each job's end, in the answer to a call or by mail, even after a restart. */
export class Jobs {
  private readonly saved: JobsFile;
  private readonly jobs = new Map<number, Job>();
  /** Resolves when the jobs that were open under an earlier controller have been reported as lost. */
  private readonly orphansReported: Promise<unknown>;

  constructor(
    private readonly file: string,
    /** Resolves once the supervisor has received the mail. */
    private readonly report: (mail: Extract<Mail, { type: "job" }>) => Promise<void>,
  ) {
    this.saved = readJson<JobsFile>(file) ?? { count: 0, open: {} };
    this.orphansReported = Promise.all(Object.keys(this.saved.open).map((job) => this.reportEnd(Number(job), null)));
  }

  add(command: Command, text: string): number {
    const number = ++this.saved.count;
    const job: Job = { command, isWatched: false, result: null };
    this.jobs.set(number, job);
    this.saved.open[number] = oneLine(text, 80);
    this.save();
    void command.ended.then(async () => {
      if (job.isWatched || !this.jobs.has(number)) return;
      job.result = command.result(LAST_OUTPUT_CHARS);
      await this.reportEnd(number, await job.result);
    });
    return number;
  }

  commandOf(job: number): Command | undefined {
    return this.jobs.get(job)?.command;
  }

  async unreported(): Promise<{ job: number; command: string }[]> {
    await this.orphansReported;
    return Object.entries(this.saved.open).map(([job, command]) => ({ job: Number(job), command }));
  }

  async interact(
    { job: wanted, input, kill, waitMs, maxChars }: JobRequest,
    interrupt: AbortSignal,
  ): Promise<JobResult> {
    const number = wanted ?? this.saved.count;
    const job = this.jobs.get(number);
    if (!job) {
      const existed = Number.isInteger(number) && number >= 1 && number <= this.saved.count;
      return existed
        ? { state: "lost", output: NO_OUTPUT, job: number }
        : { state: "unknown", jobs: [...this.jobs.keys()] };
    }
    const { command } = job;
    job.isWatched = true;
    if (kill) await command.kill();
    else if (input !== null) command.type(input);
    const status = await command.wait(waitMs, "all", interrupt);
    if (interrupt.reason === "kill") await command.kill();
    job.isWatched = command.ending !== null;
    if (!command.ending) {
      const output = await command.capture.take(maxChars);
      return { state: "running", job: number, waiting: status === "waiting", output };
    }

    if (!job.result) this.markReported(number);
    job.result ??= command.result(maxChars);
    return { ...((await job.result) ?? { state: "lost", output: NO_OUTPUT }), job: number };
  }

  /** Call this before stopping the sandbox on purpose. With `silently`, the clone is not told of the lost jobs. */
  abandon(silently: boolean): void {
    this.jobs.clear();
    if (silently) for (const number of Object.keys(this.saved.open)) this.markReported(Number(number));
  }

  private async reportEnd(job: number, result: CommandResult | null): Promise<void> {
    const exitCode = result?.state === "exited" ? result.exitCode : null;
    const output = result ? result.output.tail || result.output.head : "";
    await this.report({ type: "job", job, command: this.saved.open[job] ?? "", exitCode, output });
    this.markReported(job);
  }

  private markReported(job: number): void {
    delete this.saved.open[job];
    this.save();
  }

  private save(): void {
    replaceFile(this.file, JSON.stringify(this.saved));
  }
}
