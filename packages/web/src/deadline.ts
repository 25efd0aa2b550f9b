import { formatDuration } from "@roslin/base";

/** Runs `work` with a signal that aborts when `signal` does, or after `ms`. A timeout is reported as such. */
export async function withDeadline<T>(
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const limited = new AbortController();
  const abort = () => limited.abort();
  const timer = setTimeout(abort, ms);
  signal.addEventListener("abort", abort);
  try {
    signal.throwIfAborted();
    return await work(limited.signal);
  } catch (error) {
    throw limited.signal.aborted && !signal.aborted ? new Error(`it took longer than ${formatDuration(ms)}`) : error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}
