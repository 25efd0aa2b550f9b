import { setImmediate } from "node:timers/promises";
import { RoslinError, Serial, settlesWithin } from "@roslin/base";
import {
  type CloneRef,
  type Handlers,
  isName,
  type WorkerCalls,
  whyRefused,
  workerPermissions,
} from "@roslin/protocol";
import { Life } from "./life/life.ts";
import type { Spares } from "./life/spares.ts";
import type { Workplace } from "./workplace.ts";

const STOP_MS = 2000;

/** Holds the clone processes of one machine. It starts and halts them when told to, and reports each one's end. */
export class Worker {
  /** A life stays here after it has ended, until the supervisor has acknowledged that. */
  private readonly held = new Map<string, { life: Life; reported: Promise<void> }>();
  /** The highest epoch of each clone that has been started or halted here. */
  private readonly epochs = new Map<string, number>();
  private readonly starts = new Serial();
  private isStopping = false;

  constructor(
    private readonly place: Workplace,
    private readonly spares: Spares,
  ) {}

  readonly calls: Handlers<WorkerCalls> = {
    start: (assignment) =>
      this.starts.run(async () => {
        // Starting a process blocks this one. Fifty in a row, on a busy machine, would outlast the lease.
        await setImmediate();
        const current = this.held.get(idOf(assignment))?.life;
        if (current?.assignment.epoch === assignment.epoch) return { pid: current.pid };
        if (this.isStopping) throw new RoslinError("unavailable", `The worker ${this.place.name} is stopping.`);
        const refusal = whyRefused(
          this.place.name,
          workerPermissions(assignment.spec, assignment.model),
          this.place.terms,
        );
        if (refusal) throw new RoslinError("setup", refusal);
        if (!isName(assignment.swarm) || !isName(assignment.clone))
          throw new RoslinError("bad_input", "That is not a clone's name.");
        if (this.isPast(assignment)) throw new RoslinError("fenced", `That life of ${assignment.clone} is over.`);
        void current?.halt();
        const life = new Life(assignment, this.spares.take(), this.place);
        // Only now, so that a start which failed can be made again.
        this.epochs.set(idOf(assignment), assignment.epoch);
        this.held.set(idOf(assignment), { life, reported: this.report(life) });
        return { pid: life.pid };
      }),

    halt: async (ref) => {
      // Noted even with no process, so that a `start` which is still on its way is refused.
      if (!this.isPast(ref)) this.epochs.set(idOf(ref), ref.epoch);
      const current = this.held.get(idOf(ref))?.life;
      if (current && current.assignment.epoch <= ref.epoch) await current.halt();
      return null;
    },

    evict: async (ref) => {
      const current = this.held.get(idOf(ref))?.life;
      if (current?.assignment.epoch === ref.epoch) await settlesWithin(current.evict(), STOP_MS);
      return null;
    },

    forget: ({ swarm }) => this.place.logbook.forget(swarm).then(() => null),

    holding: ({ key }) =>
      [...this.held.values()].flatMap(({ life: { assignment } }) =>
        assignment.key === key ? [{ key, clone: assignment.clone, epoch: assignment.epoch }] : [],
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
    for (const { life } of held) void life.halt();
    await settlesWithin(Promise.all(held.map(({ reported }) => reported)), STOP_MS);
    await Promise.all([this.place.toolboxes.closeAll(), this.spares.close()]);
  }

  private isPast(ref: CloneRef): boolean {
    return (this.epochs.get(idOf(ref)) ?? 0) >= ref.epoch;
  }

  private async report(life: Life): Promise<void> {
    const { key, clone, epoch } = life.assignment;
    const crash = await life.ended;
    await this.place.bus.report("exited", { key, clone, epoch, crash });
    if (this.held.get(idOf(life.assignment))?.life === life) this.held.delete(idOf(life.assignment));
  }
}

function idOf({ key, clone }: CloneRef): string {
  return `${key}/${clone}`;
}
