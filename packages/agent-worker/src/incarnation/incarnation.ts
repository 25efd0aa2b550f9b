import { type CloneToWorker, EXIT_RESTART, type WorkerToClone } from "@roslin/agent";
import { hasCode, messageOf, oneLine, settlesWithin, sleep, tailOf } from "@roslin/base";
import {
  type Assignment,
  type Contract,
  type ExitReason,
  type Handlers,
  type LogEntry,
  outcomeEntry,
} from "@roslin/protocol";
import { openPipe, type Pipe, secretsIn } from "@roslin/system";
import type { AgentHost } from "../agent/host.ts";
import type { CloneContext, WorkerContext } from "../context.ts";
import { BudgetClient } from "../model/budget.ts";
import { ModelClient } from "../model/client.ts";
import type { CloneProcess } from "../spares.ts";
import { toolCalls } from "../tools/calls.ts";
import { channelTo } from "./channel.ts";
import type { JournalCache } from "./journal-cache.ts";
import { Journals } from "./journals.ts";
import { MailSubscriber } from "./mail-subscriber.ts";
import { sandboxCall, swarmCalls } from "./relay.ts";

/** The supervisor restarts a clone at once after an outage, so the clone waits this long before it exits. */
const OUTAGE_DELAY_MS = 1000;

/** One run of one clone in one process, as its worker sees it: it answers the clone's calls, and reports its exit. */
export class Incarnation {
  /** Resolves when the process has exited and its requests are settled: with how it ended, or null if it was halted. */
  readonly ended: Promise<string | null>;
  readonly budget: BudgetClient;
  readonly mail: MailSubscriber;
  private readonly pipe: Pipe<WorkerToClone>;
  private readonly journals: Journals;
  private readonly model: ModelClient;
  /** Cancels the running call. A clone makes one such call at a time. */
  private cancellation = new AbortController();
  private agent: Promise<AgentHost> | undefined;
  private exitReason: ExitReason | null = null;
  private hasExited = false;
  private isHalted = false;
  private stderr = "";

  constructor(
    private readonly worker: WorkerContext,
    readonly assignment: Assignment,
    private readonly process: CloneProcess,
    cache: JournalCache,
  ) {
    const { child } = process;
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = tailOf(this.stderr + text, 4000);
    });
    const { redactor } = worker.endpoints;
    for (const secret of secretsIn({ ...assignment.sandbox.env, ...assignment.spec.agent?.env })) redactor.add(secret);
    const { key, clone, epoch } = assignment;
    const context = { worker, assignment, ref: { key, clone, epoch }, log: this.log };
    this.journals = new Journals(worker.bus, cache, assignment, redactor, () => this.budget.takeForJournal());
    this.budget = new BudgetClient(context, this.journals);
    this.model = new ModelClient(context, this.journals, this.budget);
    this.mail = new MailSubscriber(worker.bus.mailbox(key, clone), (letters) => this.pipe.notify("mail", letters));
    this.pipe = openPipe<WorkerToClone, CloneToWorker>(channelTo(child), this.handlers(context));
    this.ended = this.waitForExit();
    this.start().catch(async (error) => {
      this.stderr = messageOf(error);
      if (hasCode(error, "unavailable")) await this.reportOutage(this.stderr).then(() => this.halt());
      else child.kill("SIGKILL");
    });
  }

  get pid(): number {
    return this.process.child.pid ?? 0;
  }

  halt(): Promise<unknown> {
    if (!this.hasExited) this.isHalted = true;
    this.process.child.kill("SIGKILL");
    return this.ended;
  }

  evict(): Promise<unknown> {
    this.pipe.notify("evict", null);
    return this.ended;
  }

  private async start(): Promise<void> {
    const { assignment, worker, pid } = this;
    const { epoch, round } = assignment;
    // If the mailbox is damaged, the clone reports it when it first reads its mail.
    const mail = this.mail.caughtUp().catch(() => {});
    const msg = `${epoch === 1 ? "started" : "running again"} as process ${pid}`;
    this.log({ type: "started", msg, fields: { pid, epoch, round } });
    const [model, prompts] = await Promise.all([this.model.describe(), worker.prompts(assignment), mail]);
    this.pipe.notify("start", { assignment, prompts, model });
  }

  private handlers(context: CloneContext): Handlers<CloneToWorker> {
    const { worker, assignment, log, journals, mail, model, newSignal } = this;
    const sandbox = sandboxCall(context, () => this.hasExited);
    // The clone's next action depends on its mail, so the mail is delivered ahead of the answer.
    const afterMail = async <T>(answer: T | Promise<T>) => {
      const result = await answer;
      await mail.caughtUp();
      return result;
    };
    return {
      ...this.afterJournal<Omit<CloneToWorker, keyof Journals["calls"] | "turn" | "log" | "exiting" | "outage">>({
        ...toolCalls(context, model, newSignal, sandbox),
        ...swarmCalls(context),
        openAgent: (request) => this.withAgent((agent) => agent.open(request)),
        tellAgent: (news) => this.withAgent((agent, signal) => agent.tell(news, signal)),
        followAgent: () => afterMail(this.withAgent((agent, signal) => agent.follow(signal))),
        answerAgent: (answer) => this.withAgent((agent) => agent.answer(answer)),
        budget: () => this.budget.current(),
        waitForMail: ({ cursor, waitMs }) => mail.waitFor(cursor, waitMs).then(() => null),
        sleep: (ms) => sleep(ms).then(() => null),
        sandbox: (call) => afterMail(sandbox(call)),
        aside: (request) => model.aside(request, newSignal()),
        cancel: async () => {
          this.cancellation.abort();
          await worker.extensions.cancel(assignment);
          return null;
        },
      }),
      ...journals.calls,
      turn: ({ change, turn }) => afterMail(model.turn(change, turn, newSignal())),
      log: async (entry) => {
        await journals.stored;
        log(entry);
        return null;
      },
      exiting: async (reason) => {
        await journals.stored;
        this.exitReason = reason;
        log(exitEntry(reason));
        return null;
      },
      outage: (message) => this.reportOutage(message),
    };
  }

  /** The signal is made first, because a `cancel` can follow in the same chunk of the pipe. */
  private async withAgent<T>(use: (agent: AgentHost, signal: AbortSignal) => T | Promise<T>): Promise<T> {
    const signal = this.newSignal();
    this.agent ??= import("../agent/host.ts").then(({ AgentHost }) => new AgentHost(this.model.context));
    return use(await this.agent, signal);
  }

  /** Makes each call wait until the records before it are stored. It is dropped if the process has exited by then. */
  private afterJournal<T extends Contract<T>>(handlers: Handlers<T>): Handlers<T> {
    const entries = Object.entries<(request: never) => unknown>(handlers).map(([method, handle]) => [
      method,
      (request: never) => this.journals.stored.then(() => (this.hasExited ? null : handle(request))),
    ]);
    return Object.fromEntries(entries);
  }

  private async reportOutage(message: string): Promise<null> {
    this.log({ type: "notice", level: "warn", msg: `${message} It will be started again.` });
    await sleep(OUTAGE_DELAY_MS);
    return null;
  }

  private async waitForExit(): Promise<string | null> {
    const { worker } = this;
    const { child, exited } = this.process;
    const drained = new Promise((resolve) => child.once("close", resolve));
    const status = await exited;
    this.hasExited = true;
    if (child.exitCode === EXIT_RESTART) this.isHalted = true;
    this.cancellation.abort();
    this.mail.close();
    this.journals.close();
    const agentClosed = this.agent?.then((agent) => agent.close()).catch(() => {});
    // The supervisor reads the journal next, so the clone's last records have to be stored first.
    await settlesWithin(drained, 1000);
    await Promise.allSettled([this.journals.stored, this.model.settled(), agentClosed]);

    const error = /^\w*Error: .*/m.exec(this.stderr)?.[0] ?? this.stderr;
    const ending = `${status}${error.trim() && ` (${oneLine(error, 300)})`}`;
    const hasCrashed = !this.isHalted && child.exitCode !== 0;
    if (hasCrashed)
      this.log({ type: "crashed", level: "error", msg: `its process ${ending}`, fields: { stderr: this.stderr } });
    const hasParked = !this.isHalted && (this.exitReason?.type === "parked" || this.exitReason?.type === "outage");
    await Promise.all([worker.logs.flush(), worker.extensions.release(this.assignment, hasCrashed || hasParked)]);
    return this.isHalted ? null : worker.endpoints.redactor.text(ending);
  }

  /** After the process has exited, the signal is already aborted. */
  private readonly newSignal = (): AbortSignal => {
    if (!this.hasExited) this.cancellation = new AbortController();
    return this.cancellation.signal;
  };

  private readonly log = (entry: LogEntry): void => {
    this.worker.logs.write(this.assignment.swarm, this.assignment.clone, entry);
  };
}

function exitEntry(reason: ExitReason | null): LogEntry {
  if (!reason) return { type: "notice", msg: "moving, because its machine is draining" };
  if (reason.type === "ended") return outcomeEntry(reason.outcome);
  if (reason.type === "paused") return { type: "paused", level: "warn", msg: `paused: ${reason.pause.reason}` };
  return { type: "parked", msg: "parked: it has no process until there is news" };
}
