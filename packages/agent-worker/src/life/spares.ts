import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { performance } from "node:perf_hooks";
import { RoslinError } from "@roslin/base";
import { exitOf, installed } from "@roslin/system";

/**
 * A clone mostly waits, so the first four trade peak speed for a process of about half the memory. The last saves a
 * tenth of its start-up. It leaves V8's hash seed as it was built, and no text that a clone parses is long enough to
 * make use of that.
 */
const V8_FLAGS = [
  "--max-semi-space-size=1",
  "--no-opt",
  "--single-threaded-gc",
  "--v8-pool-size=1",
  "--no-rehash-snapshot",
];
/** A spare is started only when the worker has been this little busy for this long, so that it slows no clone. */
const CALM = { ms: 100, utilization: 0.1 };
const SPARES = { usual: 2, most: 128 };

export interface Body {
  child: ChildProcessWithoutNullStreams;
  /** Resolves with words for how it ended. */
  exited: Promise<string>;
}

/** Clone processes that have been started ahead. Each serves one life of one clone, and ends with its worker. */
export class Spares {
  private readonly ready = new Set<Body>();
  private timer: NodeJS.Timeout | undefined;
  private working = 0;
  private taken = 0;
  private slots: number | null = null;
  private isClosed = false;
  /** A spare has died, or could not be started. None is tried until the next is taken, so nothing spins. */
  private hasFailed = false;

  constructor() {
    this.refill();
  }

  /** A worker of the pool keeps one for each free slot, since its owner has made room for that many clones. */
  keep(slots: number | null): void {
    this.slots = slots;
    this.refillSoon();
  }

  take(): Body {
    const [body = start()] = this.ready;
    this.ready.delete(body);
    this.hasFailed = false;
    this.taken += 1;
    this.working += 1;
    void body.exited.then(() => {
      this.working -= 1;
      this.refillSoon();
    });
    this.refillSoon();
    return body;
  }

  private get isFull(): boolean {
    // Most runs have one clone, and would never use a second spare.
    const usual = this.taken > 1 ? SPARES.usual : 1;
    const wanted = this.slots === null ? usual : Math.min(SPARES.most, this.slots - this.working);
    return this.isClosed || this.hasFailed || this.ready.size >= wanted;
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
    const isCalm = () => performance.eventLoopUtilization(before).utilization < CALM.utilization;
    this.timer = setTimeout(() => (isCalm() ? this.refill() : this.refillSoon()), CALM.ms).unref();
  }

  private refill(): void {
    if (this.isFull) return;
    try {
      const body = start();
      this.ready.add(body);
      void body.exited.then(() => {
        if (this.ready.delete(body)) this.hasFailed = true;
      });
    } catch {
      this.hasFailed = true;
    }
    this.refillSoon();
  }
}

/** The empty environment keeps keys out, and starts faster. */
function start(): Body {
  const child = spawn(process.execPath, [...V8_FLAGS, installed("dist", "clone.js")], { env: {} });
  const exited = exitOf(child);
  // With no descriptors to spare, Node gives a child that has no pipes.
  if (child.pid === undefined) throw new RoslinError("unavailable", "This machine cannot start another process.");
  return { child, exited };
}
