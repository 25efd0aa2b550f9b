export const FIRST_REMINDER_MS = 30_000;

/** A long wait must not look like a hang. This calls `remind` after `firstMs`, and each time that the wait has doubled. */
export async function remindWhile<T>(
  work: Promise<T>,
  remind: (waitedMs: number) => unknown,
  firstMs = FIRST_REMINDER_MS,
): Promise<T> {
  const ring = (waitedMs: number) => {
    remind(waitedMs);
    timer = setTimeout(ring, waitedMs, 2 * waitedMs);
  };
  let timer = setTimeout(ring, firstMs, firstMs);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
  }
}
