import { type ChildProcess, spawn } from "node:child_process";
import { Voice } from "@roslin/agent";
import { exitOf, installed, openPipe } from "@roslin/machine";
import {
  type Brief,
  type Caller,
  type Handlers,
  type LogEntry,
  oneLine,
  settlesWithin,
  type Thought,
  tailOf,
} from "@roslin/protocol";
import { type CloneLink, MOVE_ON, type WorkerLink } from "./clone/link.ts";
import { equipmentCalls } from "./equipment/calls.ts";
import type { Desk } from "./thinking/desk.ts";
import type { Errand } from "./thinking/errand.ts";
import { Speech } from "./thinking/speech.ts";
import { Thinker } from "./thinking/thinker.ts";
import type { Workplace } from "./workplace.ts";

/** A clone mostly waits, so these trade peak speed for a process of about half the memory. */
const V8_FLAGS = ["--max-semi-space-size=1", "--no-opt", "--single-threaded-gc", "--v8-pool-size=1"];

/** One life of one clone, as its worker sees it. */
export class CloneProcess {
  /** Resolves when the process has gone and its requests are settled: with how it ended, or null if it was halted. */
  readonly ended: Promise<string | null>;
  private readonly child: ChildProcess;
  private readonly ask: Caller<CloneLink>;
  private isGone = false;
  /** For the request that is under way. A clone makes one at a time. */
  private errand = new AbortController();
  private thinking: Promise<unknown> = Promise.resolve();
  private madeThinker: Promise<Thinker> | undefined;
  private isHalted = false;
  private hasParked = false;
  private stderr = "";

  constructor(
    readonly brief: Brief,
    private readonly place: Workplace,
  ) {
    // The name is there for people who read a process list. The empty environment keeps keys out, and starts faster.
    const args = [...V8_FLAGS, installed("dist", "clone.js"), `${brief.swarm}/${brief.clone}`];
    this.child = spawn(process.execPath, args, { env: {}, stdio: ["ignore", "ignore", "pipe", "ipc"] });
    this.child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = tailOf(this.stderr + text, 4000);
    });
    this.ask = openPipe<CloneLink, WorkerLink>(this.child, this.link());
    this.ended = this.watch();
  }

  get pid(): number {
    return this.child.pid ?? 0;
  }

  halt(): Promise<unknown> {
    if (!this.isGone) this.isHalted = true;
    this.child.kill("SIGKILL");
    return this.ended;
  }

  evict(): Promise<unknown> {
    this.ask("evict", null).catch(() => {});
    return this.ended;
  }

  private link(): Handlers<WorkerLink> {
    const { brief, place } = this;
    const { endpoints } = place;
    const log = (entry: LogEntry) => this.log(entry);
    return {
      ...equipmentCalls(brief, place, log, () => this.beginErrand()),
      hello: async () => {
        const { epoch, round } = brief;
        const msg = `${epoch === 1 ? "started" : "running again"} as process ${this.pid}`;
        log({ type: "started", msg, fields: { pid: this.pid, epoch, round } });
        // A model that is named but cannot be used counts as one: the first request then says what is wrong.
        const model = await endpoints.resolve(brief.model, brief.priced).then(
          (found) => found && { room: found.room, isSimple: found.manners.toolCalls === "text" },
          () => ({ room: Number.MAX_SAFE_INTEGER, isSimple: false }),
        );
        return { brief, connection: place.connection, prompts: await place.prompts(brief), model };
      },
      turn: ({ request, turn }) => {
        const { key, clone, spec } = brief;
        const speech = new Speech(endpoints.redactor, (text, offset) => {
          place.bus.say(key, clone, { text, offset });
          if (spec.stays) log({ type: "words", msg: text, fields: { offset } });
        });
        return this.think({ request, turn, speech }).catch((error) => {
          if (!this.errand.signal.aborted) throw error;
          return { type: "cut", said: spec.stays ? speech.said : "" };
        });
      },
      cut: async () => {
        this.errand.abort();
        await place.toolboxes.cut(brief);
        return null;
      },
      aside: (request) => this.think({ request, turn: null, speech: null }),
      log: (entry) => {
        log(entry);
        if (entry.type === "parked") this.hasParked = true;
        return null;
      },
    };
  }

  private beginErrand(): AbortSignal {
    this.errand = new AbortController();
    if (this.isGone) this.errand.abort();
    return this.errand.signal;
  }

  private think(errand: Omit<Errand, "signal">): Promise<Thought> {
    const signal = this.beginErrand();
    const thought = this.thinker()
      .then((thinker) => thinker.think({ ...errand, signal }))
      .then((found) => this.place.endpoints.redactor.deep(found));
    this.thinking = thought.catch(() => {});
    return thought;
  }

  private thinker(): Promise<Thinker> {
    const { brief, place } = this;
    const { endpoints, logbook } = place;
    this.madeThinker ??= place.prompts(brief).then((prompts) => {
      const voice = new Voice(prompts);
      const desk: Desk = {
        brief,
        worker: place.name,
        supervisor: place.bus.supervisor(),
        say: (name, view) => voice.say(name, view),
        log: (entry) => this.log(entry),
        record: (entry) => brief.debug && logbook.record(brief.swarm, brief.clone, endpoints.redactor.deep(entry)),
      };
      return new Thinker(desk, endpoints);
    });
    return this.madeThinker;
  }

  private async watch(): Promise<string | null> {
    const drained = new Promise((resolve) => this.child.stderr?.once("close", resolve));
    const how = await exitOf(this.child);
    this.isGone = true;
    if (this.child.exitCode === MOVE_ON) this.isHalted = true;
    this.errand.abort();
    await Promise.all([this.thinking, settlesWithin(drained, 1000)]);
    const lastWords = /^\w*Error: .*/m.exec(this.stderr)?.[0] ?? this.stderr;
    const crash = `${how}${lastWords.trim() && ` (${oneLine(lastWords, 300)})`}`;
    if (!this.isHalted && this.child.exitCode !== 0) {
      this.log({ type: "crashed", level: "error", msg: `its process ${crash}`, fields: { stderr: this.stderr } });
    }
    const mayReturn = !this.isHalted && (this.hasParked || this.child.exitCode !== 0);
    await Promise.all([this.place.logbook.flush(), this.place.toolboxes.leave(this.brief, mayReturn)]);
    return this.isHalted ? null : this.place.endpoints.redactor.text(crash);
  }

  private log(entry: LogEntry): void {
    this.place.logbook.write(this.brief.swarm, this.brief.clone, entry, this.place.endpoints.redactor);
  }
}
