import { oneLine } from "@roslin/base";
import { type CommandResult, type JobRequest, type JobResult, type Mail, NO_OUTPUT } from "@roslin/protocol";
import { readJson, replaceFile } from "@roslin/system";
import type { Command } from "./terminal/command.ts";

const LAST_OUTPUT_CHARS = 3000;

/** Resolves once the supervisor has the news. */
export type ReportJob = (mail: Extract<Mail, { type: "job" }>) => Promise<void>;

interface Register {
  count: number;
  /** The command of each job whose end the clone has not been told of. */
  open: Record<string, string>;
}

interface Job {
  command: Command;
  /** A `job` call is waiting on it, and will bring the clone the news of its end. */
  isWatched: boolean;
  result: Promise<CommandResult | null> | null;
}

/** One clone's jobs. Each job's end reaches the clone, as the answer to a call or else as mail, even across a restart. */
export class Jobs {
  private readonly register: Register;
  private readonly jobs = new Map<number, Job>();
  private readonly orphans: Promise<unknown>;

  constructor(
    private readonly file: string,
    private readonly report: ReportJob,
  ) {
    this.register = readJson<Register>(file) ?? { count: 0, open: {} };
    this.orphans = Promise.all(Object.keys(this.register.open).map((job) => this.tell(Number(job), null)));
  }

  add(command: Command, text: string): number {
    const number = ++this.register.count;
    const job: Job = { command, isWatched: false, result: null };
    this.jobs.set(number, job);
    this.register.open[number] = oneLine(text, 80);
    this.save();
    void command.ended.then(async () => {
      if (job.isWatched || !this.jobs.has(number)) return;
      job.result = command.result(LAST_OUTPUT_CHARS);
      await this.tell(number, await job.result);
    });
    return number;
  }

  commandOf(job: number): Command | undefined {
    return this.jobs.get(job)?.command;
  }

  async unreported(): Promise<{ job: number; command: string }[]> {
    await this.orphans;
    return Object.entries(this.register.open).map(([job, command]) => ({ job: Number(job), command }));
  }

  async attend({ job: wanted, input, kill, waitMs, maxChars }: JobRequest, hurry: AbortSignal): Promise<JobResult> {
    const number = wanted ?? this.register.count;
    const job = this.jobs.get(number);
    if (!job) {
      const existed = Number.isInteger(number) && number >= 1 && number <= this.register.count;
      return existed
        ? { state: "lost", output: NO_OUTPUT, job: number }
        : { state: "unknown", jobs: [...this.jobs.keys()] };
    }
    const { command } = job;
    job.isWatched = true;
    if (kill) await command.kill();
    else if (input !== null) command.type(input);
    const why = await command.wait(waitMs, "all", hurry);
    if (hurry.reason === "kill") await command.kill();
    job.isWatched = command.ending !== null;
    if (!command.ending)
      return {
        state: "running",
        job: number,
        waiting: why === "waiting",
        output: await command.capture.take(maxChars),
      };

    if (!job.result) this.close(number);
    job.result ??= command.result(maxChars);
    return { ...((await job.result) ?? { state: "lost", output: NO_OUTPUT }), job: number };
  }

  /** Before the sandbox is stopped on purpose. With `forGood`, the clone will not be told that its jobs were lost. */
  abandon(forGood: boolean): void {
    this.jobs.clear();
    if (forGood) for (const number of Object.keys(this.register.open)) this.close(Number(number));
  }

  private async tell(job: number, result: CommandResult | null): Promise<void> {
    const exitCode = result?.state === "exited" ? result.exitCode : null;
    const output = result ? result.output.tail || result.output.head : "";
    await this.report({ type: "job", job, command: this.register.open[job] ?? "", exitCode, output });
    this.close(job);
  }

  private close(job: number): void {
    delete this.register.open[job];
    this.save();
  }

  private save(): void {
    replaceFile(this.file, JSON.stringify(this.register));
  }
}
