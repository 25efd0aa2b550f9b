import { constants, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { randomId, readStat, runProgram, whenDescriptorsAllow } from "@roslin/system";
import { type ControlShell, quote } from "../../control-shell.ts";
import { ptyOver } from "../common.ts";
import { INSIDE, type Pty } from "../kind.ts";

const STOPPED_POLL_MS = 1000;

/** Starts `script` on the FIFOs $1.in and $1.out with the command $2, and prints its pid. */
const START = `
  exec <"$1.in" 3>"$1.out"
  run='echo $$; exec script -q -c "$0" /dev/null >&3 2>&3 3>&-'
  echo "$(SHELL=/bin/sh setsid -f /bin/sh -c "$run" "$2")"`;

interface RunningSandbox {
  control: ControlShell;
  procRoot: string;
  /** The shared folder's path outside the sandbox. */
  shared: string;
}

/** No process can join an unprivileged sandbox from outside, so `script` opens the PTY inside and FIFOs relay it. */
export async function openPty(sandbox: RunningSandbox, argv: string[]): Promise<Pty> {
  const name = `terminal-${randomId(4)}`;
  const [keys, screen] = [join(sandbox.shared, `${name}.in`), join(sandbox.shared, `${name}.out`)];
  await runProgram("mkfifo", ["-m", "600", keys, screen]);
  try {
    const input = new Socket({ fd: await open(keys, constants.O_RDWR), readable: false });
    const fd = await open(screen, constants.O_RDONLY).catch((error) => {
      input.destroy();
      throw error;
    });
    const pty = ptyOver(input, new Socket({ fd, writable: false }));
    await sandbox.control
      .run(START, `${INSIDE.shared}/${name}`, `exec ${argv.map(quote).join(" ")}`)
      .then(({ output }) => keepRunning(sandbox, Number(output.toString()), pty.closed), pty.close);
    return pty;
  } finally {
    rmSync(keys);
    rmSync(screen);
  }
}

function open(fifo: string, mode: number): Promise<number> {
  return whenDescriptorsAllow(() => openSync(fifo, mode | constants.O_NONBLOCK));
}

/**
 * `script` stops itself when it hears that its shell has stopped. If both were frozen, it hears that only after both
 * have been continued, so it has to be continued once more. A sandbox that is frozen as a whole is left alone.
 */
function keepRunning({ control, procRoot }: RunningSandbox, pid: number, closed: Promise<void>): void {
  const isStopped = (process: number) => readStat(`${procRoot}/${process}`)?.state === "T";
  const resume = async () => isStopped(pid) && !isStopped(1) && control.run('kill -s CONT "$1"', String(pid));
  const check = () => void resume().catch(() => {});
  const timer = setInterval(check, STOPPED_POLL_MS).unref();
  void closed.then(() => {
    clearInterval(timer);
    check();
  });
}
