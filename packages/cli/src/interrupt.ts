import { constants } from "node:os";

/** Takes over SIGINT and SIGTERM. The first aborts `signal`; a second ends the process there and then. */
export function catchInterrupts(): { signal: AbortSignal; exitCode(): number | undefined } {
  const interrupted = new AbortController();
  let exitCode: number | undefined;
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.on(name, () => {
      if (exitCode !== undefined) process.exit(exitCode);
      exitCode = 128 + constants.signals[name];
      interrupted.abort();
    });
  }
  return { signal: interrupted.signal, exitCode: () => exitCode };
}
