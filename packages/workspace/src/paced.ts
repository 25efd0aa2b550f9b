import { setImmediate } from "node:timers/promises";

const SLICE_MS = 20;

/**
 * Lets the event loop run now and then during a loop of synchronous file calls. Over a large tree such a loop takes
 * seconds, in which a runner would serve no other clone, and could lose its lease.
 */
export async function* paced<T>(items: Iterable<T>): AsyncGenerator<T> {
  let sinceMs = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - sinceMs < SLICE_MS) continue;
    await setImmediate();
    sinceMs = performance.now();
  }
}
