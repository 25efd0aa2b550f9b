import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { RoslinError, Serial, settlesWithin } from "@roslin/base";
import {
  type Assignment,
  type CloneRef,
  cloneId,
  type Handlers,
  isName,
  type NodePolicy,
  type WorkerCalls,
  whyRefused,
  workerPermissions,
} from "@roslin/protocol";
import { installed } from "@roslin/system";
import type { WorkerContext } from "./context.ts";
import { Incarnation } from "./incarnation/incarnation.ts";
import { JournalCache } from "./incarnation/journal-cache.ts";
import type { Spares } from "./spares.ts";

const STOP_MS = 2000;

/** Runs the clone processes of one machine. It starts and halts them when told to, and reports each exit. */
export class Worker {
  /** An incarnation stays here until the supervisor has acknowledged its exit. */
  private readonly incarnations = new Map<string, { incarnation: Incarnation; reported: Promise<void> }>();
  /** The highest epoch of each clone that has been started or halted here. */
  private readonly epochs = new Map<string, number>();
  private readonly starts = new Serial();
  private readonly cache: JournalCache;
  private isStopping = false;

  constructor(
    private readonly context: WorkerContext,
    private readonly policy: NodePolicy,
    private readonly spares: Spares,
  ) {
    // This short file holds the hash of the worker's bundle.
    this.cache = new JournalCache(context.home, readFileSync(installed("dist", "worker.js"), "utf8"));
  }

  readonly calls: Handlers<WorkerCalls> = {
    start: (assignment) =>
      this.starts.run(async () => {
        // Spawning blocks the event loop. Fifty spawns in a row, on a busy machine, would let the lease run out.
        await setImmediate();
        return { pid: this.start(assignment).pid };
      }),

    halt: async (ref) => {
      // Recorded even if there is no process, so that a `start` which arrives late is refused.
      if (!this.isPast(ref)) this.epochs.set(cloneId(ref), ref.epoch);
      const current = this.current(ref);
      if (current && current.assignment.epoch <= ref.epoch) await current.halt();
      return null;
    },

    evict: async (ref) => {
      const current = this.current(ref);
      if (current?.assignment.epoch === ref.epoch) await settlesWithin(current.evict(), STOP_MS);
      return null;
    },

    forget: ({ swarm }) => Promise.all([this.context.logs.remove(swarm), this.cache.remove(swarm)]).then(() => null),

    rollCall: (expected) => {
      for (const each of expected) this.current(each)?.mail.expect(each.letters);
      return expected.filter((each) => this.current(each)?.assignment.epoch !== each.epoch);
    },

    recall: async (ref) => {
      await this.current(ref)?.budget.recall(ref.reservation);
      return null;
    },

    log: async ({ swarm, entries }) => {
      for (const { clone, entry } of entries) this.context.logs.write(swarm, clone, entry);
      await this.context.logs.flush();
      return null;
    },
  };

  async stop(): Promise<void> {
    this.isStopping = true;
    const all = [...this.incarnations.values()];
    for (const { incarnation } of all) void incarnation.halt();
    await settlesWithin(Promise.all(all.map(({ reported }) => reported)), STOP_MS);
    await Promise.all([this.context.extensions.closeAll(), this.spares.close()]);
  }

  private start(assignment: Assignment): Incarnation {
    const { name } = this.context;
    const { swarm, clone, epoch, spec, model } = assignment;
    const current = this.current(assignment);
    if (current?.assignment.epoch === epoch) return current;
    if (this.isStopping) throw new RoslinError("unavailable", `The worker ${name} is stopping.`);
    const refusal = whyRefused(name, workerPermissions(spec, model), this.policy);
    if (refusal) throw new RoslinError("setup", refusal);
    if (!isName(swarm) || !isName(clone)) throw new RoslinError("bad_input", "That is not a clone's name.");
    if (this.isPast(assignment)) throw new RoslinError("fenced", `That incarnation of ${clone} has ended.`);
    void current?.halt();
    const incarnation = new Incarnation(this.context, assignment, this.spares.take(Boolean(spec.agent)), this.cache);
    // Recorded only once there is a process, so that a start which failed can be repeated.
    this.epochs.set(cloneId(assignment), epoch);
    this.incarnations.set(cloneId(assignment), { incarnation, reported: this.reportExit(incarnation) });
    return incarnation;
  }

  private current(ref: Omit<CloneRef, "epoch">): Incarnation | undefined {
    return this.incarnations.get(cloneId(ref))?.incarnation;
  }

  private isPast(ref: CloneRef): boolean {
    return (this.epochs.get(cloneId(ref)) ?? 0) >= ref.epoch;
  }

  private async reportExit(incarnation: Incarnation): Promise<void> {
    const { assignment } = incarnation;
    const { key, clone, epoch } = assignment;
    const crash = await incarnation.ended;
    await this.context.bus.report("exited", { key, clone, epoch, crash });
    if (this.current(assignment) === incarnation) this.incarnations.delete(cloneId(assignment));
  }
}
