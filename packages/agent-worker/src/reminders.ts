export const FIRST_REMINDER_MS = 30_000;

/**
 * Keeps a long wait from looking like a hang. Until `work` settles, `remind` is called after `firstMs`, and again each
 * time that the wait has grown by `factor`.
 */
export async function remindWhile<T>(
  work: Promise<T>,
  remind: (waitedMs: number) => unknown,
  { firstMs = FIRST_REMINDER_MS, factor = 2 } = {},
): Promise<T> {
  const fire = (waitedMs: number) => {
    remind(waitedMs);
    timer = setTimeout(fire, (factor - 1) * waitedMs, factor * waitedMs);
  };
  let timer = setTimeout(fire, firstMs, firstMs);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
  }
}
