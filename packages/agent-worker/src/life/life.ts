import { type CloneLink, MOVE_ON, type WorkerLink } from "@roslin/agent";
import { hasCode, messageOf, oneLine, settlesWithin, sleep, tailOf } from "@roslin/base";
import type { Assignment, Contract, Handlers, LogEntry } from "@roslin/protocol";
import { openPipe, type Pipe, secretsIn } from "@roslin/system";
import { equipmentCalls } from "../equipment/calls.ts";
import type { Workplace } from "../workplace.ts";
import { channelTo } from "./channel.ts";
import { Journals } from "./journals.ts";
import { Mind } from "./mind.ts";
import { Postman } from "./postman.ts";
import { sandboxCall, swarmCalls } from "./relay.ts";
import type { Body } from "./spares.ts";

/** A clone that could reach nobody is restarted with no back-off of the supervisor's, so it waits this long. */
const PAUSE_MS = 1000;

/** One life of one clone, as its worker sees it. */
export class Life {
  /** Resolves when the process has gone and its requests are settled: with how it ended, or null if it was halted. */
  readonly ended: Promise<string | null>;
  private readonly pipe: Pipe<CloneLink>;
  private readonly journals: Journals;
  private readonly postman: Postman;
  private readonly mind: Mind;
  /** For the request that is under way. A clone makes one at a time. */
  private errand = new AbortController();
  private isGone = false;
  private isHalted = false;
  private hasParked = false;
  private stderr = "";

  constructor(
    readonly assignment: Assignment,
    private readonly body: Body,
    private readonly place: Workplace,
  ) {
    body.child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = tailOf(this.stderr + text, 4000);
    });
    const { redactor } = place.endpoints;
    for (const secret of secretsIn(assignment.sandbox.env)) redactor.add(secret);
    this.journals = new Journals(place.bus, assignment, redactor);
    this.mind = new Mind(assignment, place, this.log, this.nextErrand, () => this.journals.stored);
    this.postman = new Postman(place.bus.mailbox(assignment.key, assignment.clone), (mail) =>
      this.pipe.notify("mail", mail),
    );
    this.pipe = openPipe<CloneLink, WorkerLink>(channelTo(body.child), this.link());
    this.ended = this.watch();
    this.begin().catch(async (error) => {
      this.stderr = messageOf(error);
      if (hasCode(error, "unavailable")) await this.giveUp(this.stderr).then(() => this.halt());
      else body.child.kill("SIGKILL");
    });
  }

  get pid(): number {
    return this.body.child.pid ?? 0;
  }

  halt(): Promise<unknown> {
    if (!this.isGone) this.isHalted = true;
    this.body.child.kill("SIGKILL");
    return this.ended;
  }

  evict(): Promise<unknown> {
    this.pipe.notify("evict", null);
    return this.ended;
  }

  private async begin(): Promise<void> {
    const { assignment, place, pid } = this;
    const { epoch, round } = assignment;
    // A damaged mailbox is the clone's to report, when it first meets it.
    const mail = this.postman.caughtUp().catch(() => {});
    const msg = `${epoch === 1 ? "started" : "running again"} as process ${pid}`;
    this.log({ type: "started", msg, fields: { pid, epoch, round } });
    const [model, prompts] = await Promise.all([this.mind.describe(), place.prompts(assignment), mail]);
    this.pipe.notify("begin", { assignment, prompts, model });
  }

  private link(): Handlers<WorkerLink> {
    const { assignment, place, log, journals, postman, mind } = this;
    const sandbox = sandboxCall(place.bus, assignment, log, () => this.isGone);
    /** What the clone does next depends on its mail, so it has that before the answer. */
    const withMail = async <T>(answer: T | Promise<T>) => {
      const result = await answer;
      await postman.caughtUp();
      return result;
    };
    const effects = afterJournal<Omit<WorkerLink, "read" | "claim" | "append" | "turn" | "log" | "giveUp">>(
      journals,
      () => this.isGone,
      {
        ...equipmentCalls(assignment, place, log, this.nextErrand),
        ...swarmCalls(place.bus, assignment, place.endpoints.redactor),
        collect: ({ cursor, waitMs }) => postman.waitFor(cursor, waitMs).then(() => null),
        sleep: (ms) => sleep(ms).then(() => null),
        sandbox: (call) => withMail(sandbox(call)),
        aside: mind.calls.aside,
        cut: async () => {
          this.errand.abort();
          await place.toolboxes.cut(assignment);
          return null;
        },
      },
    );
    return {
      ...effects,
      ...journals.calls,
      turn: (request) => withMail(mind.calls.turn(request)),
      log: async (entry) => {
        await journals.stored;
        log(entry);
        if (entry.type === "parked") this.hasParked = true;
        return null;
      },
      giveUp: (why) => this.giveUp(why),
    };
  }

  private async giveUp(why: string): Promise<null> {
    this.log({ type: "notice", level: "warn", msg: `${why} It will be started again.` });
    await sleep(PAUSE_MS);
    return null;
  }

  private readonly nextErrand = (): AbortSignal => {
    if (!this.isGone) this.errand = new AbortController();
    return this.errand.signal;
  };

  private async watch(): Promise<string | null> {
    const { child, exited } = this.body;
    const drained = new Promise((resolve) => child.once("close", resolve));
    const how = await exited;
    this.isGone = true;
    if (child.exitCode === MOVE_ON) this.isHalted = true;
    this.errand.abort();
    this.postman.close();
    // The supervisor reads the journal next, so what the clone sent last has to be in it.
    await settlesWithin(drained, 1000);
    await Promise.allSettled([this.journals.stored, this.mind.settled()]);

    const lastWords = /^\w*Error: .*/m.exec(this.stderr)?.[0] ?? this.stderr;
    const crash = `${how}${lastWords.trim() && ` (${oneLine(lastWords, 300)})`}`;
    if (!this.isHalted && child.exitCode !== 0)
      this.log({ type: "crashed", level: "error", msg: `its process ${crash}`, fields: { stderr: this.stderr } });
    const mayReturn = !this.isHalted && (this.hasParked || child.exitCode !== 0);
    await Promise.all([this.place.logbook.flush(), this.place.toolboxes.leave(this.assignment, mayReturn)]);
    return this.isHalted ? null : this.place.endpoints.redactor.text(crash);
  }

  private readonly log = (entry: LogEntry): void => {
    this.place.logbook.write(this.assignment.swarm, this.assignment.clone, entry, this.place.endpoints.redactor);
  };
}

/** The same calls, each of which waits until the records before it are stored, and is dropped if the clone has gone by then. */
function afterJournal<T extends Contract<T>>(
  journals: Journals,
  isGone: () => boolean,
  handlers: Handlers<T>,
): Handlers<T> {
  const entries = Object.entries<(request: never) => unknown>(handlers).map(([method, handle]) => [
    method,
    (request: never) => journals.stored.then(() => (isGone() ? null : handle(request))),
  ]);
  return Object.fromEntries(entries);
}
