import { messageOf, sleep, unlessAborted } from "@roslin/base";

const FIRST_DELAY_MS = 50;
const MAX_DELAY_MS = 5000;
/** A process that has lived this long has its restart delay reset. */
const HEALTHY_MS = 10_000;

export interface Child {
  exited: Promise<string>;
  stop(): Promise<void>;
}

/** Starts a process again whenever it ends, waiting longer each time that it does so soon. */
export function keepAlive(
  name: string,
  first: Child,
  restart: (signal: AbortSignal) => Promise<Child>,
  warn: (text: string) => void,
) {
  const stopping = new AbortController();
  const { signal } = stopping;
  const keeping = (async () => {
    let current: Child | null = first;
    let said = "";
    for (let delayMs = FIRST_DELAY_MS; ; delayMs = Math.min(delayMs * 2, MAX_DELAY_MS)) {
      const sinceMs = performance.now();
      const how = current && (await unlessAborted(current.exited, signal));
      if (signal.aborted) return current?.stop();
      if (how) said = "";
      if (how) warn(`The ${name} ${how}, and is started again.`);
      if (performance.now() - sinceMs > HEALTHY_MS) delayMs = FIRST_DELAY_MS;
      await sleep(delayMs, signal);
      current = signal.aborted
        ? null
        : await restart(signal).catch((error) => {
            const why = `The ${name} did not start: ${messageOf(error)}`;
            if (!signal.aborted && why !== said) warn(why);
            said = why;
            return null;
          });
    }
  })();
  return {
    stop() {
      stopping.abort();
      return keeping;
    },
  };
}
