import type { Bus } from "@roslin/bus";
import type { Home, Logger } from "@roslin/machine";
import {
  type Brief,
  type CloneRef,
  type Handlers,
  Memo,
  type NodeSettings,
  type Prompts,
  RoslinError,
  settlesWithin,
  type WorkerCalls,
} from "@roslin/protocol";
import { CloneProcess, type Workplace } from "./clone-process.ts";
import type { Endpoints } from "./endpoints.ts";
import { Logbook } from "./logbook.ts";

const STOP_MS = 2000;

/** Holds the clone processes of one machine. It starts and halts them when told to, and reports each one's end. */
export class Worker {
  private readonly place: Workplace;
  /** A process stays here after it has ended, until the supervisor has acknowledged that. */
  private readonly held = new Map<string, { process: CloneProcess; reported: Promise<void> }>();
  /** The highest epoch of each clone that has been started or halted here. */
  private readonly epochs = new Map<string, number>();
  private isStopping = false;

  constructor(bus: Bus, { name, connection }: NodeSettings, endpoints: Endpoints, home: Home, log: Logger) {
    const sets = new Memo<Prompts>();
    const prompts = ({ key, spec }: Brief) =>
      sets.get(spec.prompts, async () => JSON.parse(new TextDecoder().decode(await bus.blobs.get(key, spec.prompts))));
    this.place = { name, bus, connection, endpoints, prompts, logbook: new Logbook(bus, home, log) };
  }

  readonly calls: Handlers<WorkerCalls> = {
    start: (brief) => {
      const current = this.held.get(idOf(brief))?.process;
      if (current?.brief.epoch === brief.epoch) return { pid: current.pid };
      if (this.isStopping) throw new RoslinError("unavailable", `The worker ${this.place.name} is stopping.`);
      if (!this.advance(brief)) throw new RoslinError("fenced", `That life of ${brief.clone} is over.`);
      void current?.halt();
      const process = new CloneProcess(brief, this.place);
      this.held.set(idOf(brief), { process, reported: this.report(process) });
      return { pid: process.pid };
    },

    halt: async (ref) => {
      // Noted even with no process, so that a `start` which is still on its way is refused.
      this.advance(ref);
      const current = this.held.get(idOf(ref))?.process;
      if (current && current.brief.epoch <= ref.epoch) await current.halt();
      return null;
    },

    holding: ({ key }) =>
      [...this.held.values()].flatMap(({ process: { brief } }) =>
        brief.key === key ? [{ key, clone: brief.clone, epoch: brief.epoch }] : [],
      ),

    log: async ({ swarm, clone, entry }) => {
      this.place.logbook.write(swarm, clone, entry, this.place.endpoints.redactor);
      await this.place.logbook.flush();
      return null;
    },
  };

  async stop(): Promise<void> {
    this.isStopping = true;
    const held = [...this.held.values()];
    for (const { process } of held) void process.halt();
    await settlesWithin(Promise.all(held.map(({ reported }) => reported)), STOP_MS);
  }

  private advance(ref: CloneRef): boolean {
    if ((this.epochs.get(idOf(ref)) ?? 0) >= ref.epoch) return false;
    this.epochs.set(idOf(ref), ref.epoch);
    return true;
  }

  private async report(process: CloneProcess): Promise<void> {
    const { key, clone, epoch } = process.brief;
    const crash = await process.ended;
    await this.place.bus.report("exited", { key, clone, epoch, crash });
    if (this.held.get(idOf(process.brief))?.process === process) this.held.delete(idOf(process.brief));
  }
}

function idOf({ key, clone }: CloneRef): string {
  return `${key}/${clone}`;
}
