const RESTARTS = { most: 5, periodMs: 600_000, firstDelayMs: 100 };

/**
 * How long to wait before restarting a clone that has just crashed, or null to give up on it. Crashes are counted for
 * each clone, so that one poisoned task cannot use up the restarts of the others.
 */
export function restartDelayMs(earlierCrashesAtMs: readonly number[], nowMs: number): number | null {
  const earlier = earlierCrashesAtMs.filter((atMs) => nowMs - atMs < RESTARTS.periodMs).length;
  return earlier < RESTARTS.most ? RESTARTS.firstDelayMs * 2 ** earlier : null;
}
