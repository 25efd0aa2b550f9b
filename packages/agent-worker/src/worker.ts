import { setImmediate } from "node:timers/promises";
import {
  type CloneRef,
  type Handlers,
  isName,
  RoslinError,
  Serial,
  settlesWithin,
  type WorkerCalls,
  whyRefused,
  workerPermissions,
} from "@roslin/protocol";
import { CloneProcess } from "./clone-process.ts";
import type { Workplace } from "./workplace.ts";

const STOP_MS = 2000;

/** Holds the clone processes of one machine. It starts and halts them when told to, and reports each one's end. */
export class Worker {
  /** A process stays here after it has ended, until the supervisor has acknowledged that. */
  private readonly held = new Map<string, { process: CloneProcess; reported: Promise<void> }>();
  /** The highest epoch of each clone that has been started or halted here. */
  private readonly epochs = new Map<string, number>();
  private readonly starts = new Serial();
  private isStopping = false;

  constructor(private readonly place: Workplace) {}

  readonly calls: Handlers<WorkerCalls> = {
    start: (brief) =>
      this.starts.run(async () => {
        // Starting a process blocks this one. Fifty in a row, on a busy machine, would outlast the lease.
        await setImmediate();
        const current = this.held.get(idOf(brief))?.process;
        if (current?.brief.epoch === brief.epoch) return { pid: current.pid };
        if (this.isStopping) throw new RoslinError("unavailable", `The worker ${this.place.name} is stopping.`);
        const refusal = whyRefused(this.place.name, workerPermissions(brief.spec, brief.model), this.place.terms);
        if (refusal) throw new RoslinError("setup", refusal);
        if (!isName(brief.swarm) || !isName(brief.clone))
          throw new RoslinError("bad_input", "That is not a clone's name.");
        if (!this.advance(brief)) throw new RoslinError("fenced", `That life of ${brief.clone} is over.`);
        void current?.halt();
        const process = new CloneProcess(brief, this.place);
        this.held.set(idOf(brief), { process, reported: this.report(process) });
        return { pid: process.pid };
      }),

    halt: async (ref) => {
      // Noted even with no process, so that a `start` which is still on its way is refused.
      this.advance(ref);
      const current = this.held.get(idOf(ref))?.process;
      if (current && current.brief.epoch <= ref.epoch) await current.halt();
      return null;
    },

    evict: async (ref) => {
      const current = this.held.get(idOf(ref))?.process;
      if (current?.brief.epoch === ref.epoch) await settlesWithin(current.evict(), STOP_MS);
      return null;
    },

    forget: ({ swarm }) => this.place.logbook.forget(swarm).then(() => null),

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
    await this.place.toolboxes.closeAll();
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
