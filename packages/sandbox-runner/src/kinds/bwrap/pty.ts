import { readStat } from "@roslin/system";
import { ptyOver } from "../common.ts";
import type { Pty } from "../kind.ts";
import { commandLine, openPipes, type RunningSandbox } from "./pipes.ts";

const STOPPED_POLL_MS = 1000;

type Inspectable = RunningSandbox & { procRoot: string };

/** `script` opens the PTY inside the sandbox. */
export async function openPty(sandbox: Inspectable, argv: string[]): Promise<Pty> {
  const script = ["env", "SHELL=/bin/sh", "script", "-q", "-c", commandLine(argv), "/dev/null"];
  const { input, output, pid } = await openPipes(sandbox, script);
  const pty = ptyOver(input, output);
  if (pid !== undefined) keepRunning(sandbox, pid, pty.closed);
  return pty;
}

/**
 * `script` stops itself when it hears that its shell has stopped. If both were frozen, it hears that only after both
 * have been continued, so it has to be continued once more. A sandbox that is frozen as a whole is left alone.
 */
function keepRunning({ control, procRoot }: Inspectable, pid: number, closed: Promise<void>): void {
  const isStopped = (process: number) => readStat(`${procRoot}/${process}`)?.state === "T";
  const resume = async () => isStopped(pid) && !isStopped(1) && control.run('kill -s CONT "$1"', String(pid));
  const check = () => void resume().catch(() => {});
  const timer = setInterval(check, STOPPED_POLL_MS).unref();
  void closed.then(() => {
    clearInterval(timer);
    check();
  });
}
