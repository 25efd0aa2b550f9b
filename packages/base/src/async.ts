import { setAwakeTimeout } from "./awake.ts";

/** Resolves after `ms`, or as soon as `signal` aborts. It never rejects: loops test the signal themselves. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const done = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, ms);
    signal?.addEventListener("abort", done);
  });
}

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener("abort", () => resolve(), { once: true });
  });
}

/** The promise's value, or undefined as soon as `signal` aborts. Unlike a race, it leaves nothing on the signal. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = () => resolve(undefined);
    signal.addEventListener("abort", giveUp);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
    if (signal.aborted) giveUp();
  });
}

/** Whether `promise` settled within `ms` of time awake. */
export function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setAwakeTimeout(() => resolve(false), ms);
    const settled = () => {
      timer.clear();
      resolve(true);
    };
    promise.then(settled, settled);
  });
}

/** Wakes one waiting loop. A notification that comes while the loop is busy is kept for its next wait. */
export class Notifier {
  private isPending = false;
  private wake: (() => void) | null = null;

  notify(): void {
    this.isPending = true;
    this.wake?.();
  }

  async wait(timeoutMs: number, signal?: AbortSignal): Promise<void> {
    if (!this.isPending && !signal?.aborted) {
      await new Promise<void>((resolve) => {
        const wake = () => {
          clearTimeout(timer);
          signal?.removeEventListener("abort", wake);
          if (this.wake === wake) this.wake = null;
          resolve();
        };
        const timer = setTimeout(wake, timeoutMs);
        signal?.addEventListener("abort", wake);
        this.wake = wake;
      });
    }
    this.isPending = false;
  }
}

/** Runs tasks one at a time, in the order given. */
export class Serial {
  private last: Promise<unknown> = Promise.resolve();

  run<T>(task: () => T | Promise<T>): Promise<T> {
    const result = this.last.then(task);
    this.last = result.catch(() => {});
    return result;
  }
}

/** Shares one attempt between all who ask for the same key. A failed attempt is forgotten, so it can be made again. */
export class Memo<T> {
  private readonly attempts = new Map<string, Promise<T>>();

  get(key: string, make: () => Promise<T>): Promise<T> {
    let attempt = this.attempts.get(key);
    if (!attempt) {
      attempt = make();
      this.attempts.set(key, attempt);
      attempt.catch(() => this.attempts.delete(key));
    }
    return attempt;
  }

  forget(key: string): void {
    this.attempts.delete(key);
  }
}
