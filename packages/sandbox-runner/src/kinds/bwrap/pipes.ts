import { constants, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { randomId, runProgram, whenDescriptorsAllow } from "@roslin/system";
import { type ControlShell, quote } from "../../control-shell.ts";
import { INSIDE, type Pipes } from "../kind.ts";

/** Starts the command $2 on the FIFOs $1.in and $1.out, in a session of its own, and prints its pid. */
const START = `
  exec <"$1.in" 3>"$1.out"
  echo "$(setsid -f /bin/sh -c 'echo $$; exec >&3 2>&3 3>&-; eval "$0"' "$2")"`;

export interface RunningSandbox {
  control: ControlShell;
  /** The shared folder's path outside the sandbox. */
  shared: string;
}

/**
 * No process can join an unprivileged sandbox from outside, so the control shell starts the program and FIFOs connect it.
 * If the sandbox has stopped, the pipes are closed and there is no pid.
 */
export async function openPipes(
  { control, shared }: RunningSandbox,
  argv: string[],
): Promise<Pipes & { pid?: number }> {
  const name = `pipe-${randomId(4)}`;
  const [toProgram, fromProgram] = [join(shared, `${name}.in`), join(shared, `${name}.out`)];
  await runProgram("mkfifo", ["-m", "600", toProgram, fromProgram]);
  try {
    const input = new Socket({ fd: await open(toProgram, constants.O_RDWR), readable: false });
    const fd = await open(fromProgram, constants.O_RDONLY).catch((error) => {
      input.destroy();
      throw error;
    });
    const output = new Socket({ fd, writable: false });
    const started = await control.run(START, `${INSIDE.shared}/${name}`, commandLine(argv)).catch(() => null);
    if (!started) for (const each of [input, output]) each.destroy();
    return { input, output, pid: started ? Number(started.output.toString()) : undefined };
  } finally {
    rmSync(toProgram);
    rmSync(fromProgram);
  }
}

export function commandLine(argv: string[]): string {
  return `exec ${argv.map(quote).join(" ")}`;
}

function open(fifo: string, mode: number): Promise<number> {
  return whenDescriptorsAllow(() => openSync(fifo, mode | constants.O_NONBLOCK));
}
