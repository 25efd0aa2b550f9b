import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { performance } from "node:perf_hooks";
import { exitOf, installed } from "@roslin/machine";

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

export interface Body {
  child: ChildProcessWithoutNullStreams;
  /** Resolves with words for how it ended. */
  exited: Promise<string>;
}

/** Clone processes that have been started ahead. Each serves one life of one clone, and ends with its worker. */
export class Spares {
  private readonly ready = new Set<Body>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private count: number) {
    this.refill();
  }

  keep(count: number): void {
    this.count = count;
    this.refillSoon();
  }

  take(): Body {
    const [body = start()] = this.ready;
    this.ready.delete(body);
    this.refillSoon();
    return body;
  }

  async close(): Promise<void> {
    this.count = 0;
    for (const { child } of this.ready) child.kill("SIGKILL");
    await Promise.all([...this.ready].map(({ exited }) => exited));
  }

  private refillSoon(): void {
    clearTimeout(this.timer);
    if (this.ready.size >= this.count) return;
    const before = performance.eventLoopUtilization();
    const isCalm = () => performance.eventLoopUtilization(before).utilization < CALM.utilization;
    this.timer = setTimeout(() => (isCalm() ? this.refill() : this.refillSoon()), CALM.ms).unref();
  }

  /** One at a time. One that dies is not replaced until the next is taken, so a broken installation cannot spin. */
  private refill(): void {
    if (this.ready.size >= this.count) return;
    const body = start();
    this.ready.add(body);
    void body.exited.then(() => this.ready.delete(body));
    this.refillSoon();
  }
}

/** The empty environment keeps keys out, and starts faster. */
function start(): Body {
  const child = spawn(process.execPath, [...V8_FLAGS, installed("dist", "clone.js")], { env: {} });
  return { child, exited: exitOf(child) };
}
