import { hasCode, sleep } from "@roslin/base";

const RETRY_MS = 1000;

/** Reads again for as long as the broker is away, unless `signal` has aborted. A feed remembers its place. */
export async function throughOutages<T>(
  read: () => Promise<T>,
  signal?: AbortSignal,
  onOutage?: () => void,
): Promise<T> {
  for (let tries = 0; ; tries++) {
    try {
      return await read();
    } catch (error) {
      if (!hasCode(error, "unavailable") || signal?.aborted) throw error;
      if (tries === 0) onOutage?.();
      await sleep(RETRY_MS, signal);
    }
  }
}
