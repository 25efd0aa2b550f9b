import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** SIGINT and SIGTERM, for a command that has to end in order. */
export class Interrupts {
  /** Set by the first signal. */
  exitCode: number | undefined;
  private readonly interrupted = new AbortController();

  /** Takes over both signals. The first to come aborts the returned signal, and a second ends the process at once. */
  catch(): AbortSignal {
    for (const name of SIGNALS) if (!process.listeners(name).includes(this.onSignal)) process.on(name, this.onSignal);
    return this.interrupted.signal;
  }

  close(): void {
    for (const name of SIGNALS) process.off(name, this.onSignal);
  }

  private readonly onSignal = (name: NodeJS.Signals): void => {
    if (this.exitCode !== undefined) process.exit(this.exitCode);
    this.exitCode = 128 + constants.signals[name];
    this.interrupted.abort();
  };
}
