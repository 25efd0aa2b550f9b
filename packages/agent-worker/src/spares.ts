import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { performance } from "node:perf_hooks";
import { RoslinError } from "@roslin/base";
import { clonesThatFit, exitOf, installed, spawnChild } from "@roslin/system";

/**
 * A clone mostly waits, so the first four flags trade peak speed for about half the memory. The last saves a tenth of
 * the start-up time. It leaves V8's hash seed predictable, but no text that a clone parses is long enough to exploit it.
 */
const V8_FLAGS = [
  "--max-semi-space-size=1",
  "--no-opt",
  "--single-threaded-gc",
  "--v8-pool-size=1",
  "--no-rehash-snapshot",
];
/** A spare is started only after the worker has been this idle for this long, so that starting it slows no clone. */
const IDLE = { ms: 100, utilization: 0.1 };
const SPARES = { default: 2, max: 128 };

export interface CloneProcess {
  child: ChildProcessWithoutNullStreams;
  /** Resolves with a description of how it ended. */
  exited: Promise<string>;
}

/** Clone processes that are started ahead of need. Each serves one incarnation, and ends with its worker. */
export class Spares {
  private readonly ready = new Set<CloneProcess>();
  private readonly capacity = clonesThatFit();
  private timer: NodeJS.Timeout | undefined;
  private working = 0;
  private taken = 0;
  private slots: number | null = null;
  private isClosed = false;
  /** A spare has died or failed to start. No other is started until one is taken, which prevents a restart loop. */
  private hasFailed = false;

  constructor() {
    this.refill();
  }

  /** A worker of the pool keeps a spare for each free slot, since its owner has made room for that many clones. */
  setSlots(slots: number | null): void {
    this.slots = slots;
    this.refillSoon();
  }

  /** An agent takes far longer to start than its clone's process, so that has no spare. */
  take(hasAgent: boolean): CloneProcess {
    const [spare = start()] = hasAgent ? [start("agent-clone.js")] : this.ready;
    this.ready.delete(spare);
    this.hasFailed = false;
    this.taken += 1;
    this.working += 1;
    void spare.exited.then(() => {
      this.working -= 1;
      this.refillSoon();
    });
    this.refillSoon();
    return spare;
  }

  private get isFull(): boolean {
    // Most runs have one clone, and would never use a second spare.
    const withoutSlots = this.taken > 1 ? SPARES.default : 1;
    const wanted = this.slots === null ? withoutSlots : Math.min(SPARES.max, this.slots - this.working);
    return this.isClosed || this.hasFailed || this.ready.size >= Math.min(wanted, this.capacity - this.working);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const { child } of this.ready) child.kill("SIGKILL");
    await Promise.all([...this.ready].map(({ exited }) => exited));
  }

  private refillSoon(): void {
    clearTimeout(this.timer);
    if (this.isFull) return;
    const before = performance.eventLoopUtilization();
    const isIdle = () => performance.eventLoopUtilization(before).utilization < IDLE.utilization;
    this.timer = setTimeout(() => (isIdle() ? this.refill() : this.refillSoon()), IDLE.ms).unref();
  }

  private refill(): void {
    if (this.isFull) return;
    try {
      const spare = start();
      this.ready.add(spare);
      void spare.exited.then(() => {
        if (this.ready.delete(spare)) this.hasFailed = true;
      });
    } catch {
      this.hasFailed = true;
    }
    this.refillSoon();
  }
}

/** The empty environment keeps keys out, and starts faster. */
function start(bundle = "clone.js"): CloneProcess {
  const child = spawnChild(process.execPath, [...V8_FLAGS, installed("dist", bundle)], { env: {} });
  const exited = exitOf(child);
  if (child.pid === undefined) throw new RoslinError("unavailable", "This machine cannot start another process.");
  return { child, exited };
}
