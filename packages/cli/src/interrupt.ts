import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Signals, for a command that has to end in order. */
export class Interrupts {
  /** Set by the first signal. */
  exitCode: number | undefined;
  private readonly interrupted = new AbortController();
  private readonly hungUp = new AbortController();

  /** Takes over both signals. The first to come aborts the returned signal, and a second ends the process at once. */
  catch(): AbortSignal {
    for (const name of SIGNALS) if (!process.listeners(name).includes(this.onSignal)) process.on(name, this.onSignal);
    return this.interrupted.signal;
  }

  /** Takes over SIGHUP, which comes when the terminal closes. The returned signal aborts on it. */
  catchHangUp(): AbortSignal {
    if (!process.listeners("SIGHUP").includes(this.onHangUp)) process.on("SIGHUP", this.onHangUp);
    return this.hungUp.signal;
  }

  /** Ends the process by the SIGHUP that was caught. An ordinary exit would try to reset a terminal that has gone. */
  exitIfHungUp(): void {
    if (!this.hungUp.signal.aborted) return;
    this.close();
    process.kill(process.pid, "SIGHUP");
  }

  close(): void {
    process.off("SIGHUP", this.onHangUp);
    for (const name of SIGNALS) process.off(name, this.onSignal);
  }

  private readonly onHangUp = (): void => this.hungUp.abort();

  private readonly onSignal = (name: NodeJS.Signals): void => {
    if (this.exitCode !== undefined) process.exit(this.exitCode);
    this.exitCode = 128 + constants.signals[name];
    this.interrupted.abort();
  };
}
