import { RoslinError, toFailure, unlessAborted } from "@roslin/client";

/** How long a call waits for a change. Clients usually give up after a minute. */
const WAIT_MS = 15_000;

interface Change {
  swarm: string;
  isStart: boolean;
  /** Never rejects. */
  over: Promise<void>;
}

/**
 * Changes that may outlast their call, as a start does that has to build an image or fetch a model. One that fails
 * after its call has returned is reported by the next call about that swarm.
 */
export class Background {
  private readonly changes = new Set<Change>();
  private readonly failures = new Map<string, unknown>();

  constructor(private readonly waitMs = WAIT_MS) {}

  /** Resolves with what `work` gives, or with a note for the caller if that takes too long. */
  async run(swarm: string, work: Promise<object>, isStart = false): Promise<object> {
    let isLate = false;
    const over = work.then(
      () => {},
      (error) => void (isLate && this.failures.set(swarm, error)),
    );
    const change = { swarm, isStart, over: over.finally(() => this.changes.delete(change)) };
    this.changes.add(change);
    const done = await unlessAborted(work, AbortSignal.timeout(this.waitMs));
    isLate = done === undefined;
    return done ?? underWay(swarm);
  }

  isStarting(swarm: string): boolean {
    return [...this.changes].some((change) => change.isStart && change.swarm === swarm);
  }

  /** Resolves when the changes that are under way, to this swarm or to any, are over. */
  async settled(swarm?: string): Promise<true> {
    await Promise.all(
      [...this.changes].flatMap((change) => ((swarm ?? change.swarm) === change.swarm ? change.over : [])),
    );
    return true;
  }

  /** Throws each failure once. */
  throwIfFailed(swarm: string): void {
    const cause = this.failures.get(swarm);
    if (!this.failures.delete(swarm)) return;
    const { code, message } = toFailure(cause);
    throw new RoslinError(code, `The last change to ${swarm} has failed, so this call did nothing. ${message}`, {
      cause,
    });
  }
}

export function underWay(swarm: string): object {
  return { swarm, status: "pending", next: "This is taking a while, and goes on in the background. Call `wait`." };
}
