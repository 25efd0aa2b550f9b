import { type ChildProcess, type ExecFileOptions, execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { isOutOfDescriptors, setAwakeTimeout, settlesWithin, sleep } from "@roslin/base";
import { requireRoomToSpawn, whenDescriptorsAllow } from "./descriptors.ts";
import { forChildProcess } from "./environment.ts";
import { errnoOf } from "./files.ts";
import { searchPath } from "./search-path.ts";

const BOOT_ID = "/proc/sys/kernel/random/boot_id";
let boot: string | undefined;

/** One process. A pid alone is not enough, because the system reuses pids. */
export interface ProcessId {
  pid: number;
  started: string;
}

/** Null if the process has ended. */
export function identify(pid: number): ProcessId | null {
  const started = existsSync("/proc/self/stat") ? startFromProc(pid) : startFromPs(pid);
  return started === null ? null : { pid, started };
}

export function isAlive(id: ProcessId): boolean {
  return identify(id.pid)?.started === id.started;
}

/** It changes whenever this machine starts. */
export function bootId(): string {
  boot ??= existsSync(BOOT_ID) ? readFileSync(BOOT_ID, "utf8").trim() : (startFromPs(1) ?? "");
  return boot;
}

/** Whether this process may read its terminal. One in the background is stopped if it tries, as under `timeout`. */
export function isInForeground(): boolean {
  const stat = readStat("/proc/self");
  if (stat) return stat.foregroundGroup < 0 || stat.group === stat.foregroundGroup;
  return ps("stat=", process.pid)?.[0]?.includes("+") ?? false;
}

function startFromProc(pid: number): string | null {
  const stat = readStat(`/proc/${pid}`);
  if (!stat || stat.state === "Z") return null;
  return `${bootId()}/${stat.startTicks}`;
}

export function startFromPs(pid: number): string | null {
  const [state = "Z", ...date] = ps("stat=,lstart=", pid) ?? [];
  return state.startsWith("Z") ? null : date.join(" ");
}

function ps(columns: string, pid: number): string[] | null {
  try {
    const options = { encoding: "utf8", env: { PATH: "/bin:/usr/bin", LC_ALL: "C", TZ: "UTC" } } as const;
    return execFileSync("ps", ["-o", columns, "-p", String(pid)], options)
      .trim()
      .split(/\s+/);
  } catch (error) {
    if (isOutOfDescriptors(error)) throw error;
    return null;
  }
}

export interface ProcessStat {
  state: string;
  parent: number;
  group: number;
  session: number;
  /** The process group that its terminal gives input to. */
  foregroundGroup: number;
  startTicks: string;
}

/** Reads `stat` in a process's or thread's folder of a Linux procfs. Null if it has gone. */
export function readStat(folder: string): ProcessStat | null {
  try {
    const text = readFileSync(`${folder}/stat`, "utf8");
    // The name before these fields may itself hold spaces and brackets.
    const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
    const [parent = 0, group = 0, session = 0, , foregroundGroup = 0] = fields.slice(1).map(Number);
    return { state: fields[0] ?? "", parent, group, session, foregroundGroup, startTicks: fields[19] ?? "" };
  } catch (error) {
    // A live process must not be taken for dead.
    if (isOutOfDescriptors(error)) throw error;
    return null;
  }
}

/** Whether the signal was delivered. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    if (errnoOf(error) === "ESRCH" || errnoOf(error) === "EPERM") return false;
    throw error;
  }
}

/** Asks a process that is not our child to end, waits until a deadline, and kills it. */
export async function endProcess(id: ProcessId, graceMs: number): Promise<void> {
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    if (isAlive(id)) signalProcess(id.pid, signal);
    for (let waitedMs = 0; waitedMs < graceMs && isAlive(id); waitedMs += 20) await sleep(20);
  }
}

/** Resolves with a phrase that says how the child ended. */
export function exitOf(child: ChildProcess): Promise<string> {
  return new Promise((resolve) => {
    child.on("error", (error) => child.pid === undefined && resolve(`could not start: ${error.message}`));
    child.once("exit", (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`));
  });
}

/** Asks a child to end, waits until a deadline, and kills it. */
export async function endChild(child: ChildProcess, exited: Promise<unknown>, graceMs: number): Promise<void> {
  child.kill("SIGTERM");
  if (!(await settlesWithin(exited, graceMs))) child.kill("SIGKILL");
  await exited;
}

/** Runs a program, without a shell, and returns what it printed. An error has the last lines of stderr, or else of stdout. */
export function runProgram(
  file: string,
  args: string[],
  { input, timeout = 30_000, ...options }: ExecFileOptions & { input?: string } = {},
): Promise<string> {
  const given = options.env ?? process.env;
  const env = { ...forChildProcess(given), PATH: searchPath(given).join(delimiter) || "/usr/bin:/bin" };
  const run = () =>
    new Promise<string>((resolve, reject) => {
      requireRoomToSpawn();
      const child = execFile(file, args, { ...options, env, encoding: "utf8" }, (error, stdout, stderr) => {
        deadline?.clear();
        if (!error) return resolve(stdout);
        const why = error.killed
          ? `${file} took too long`
          : (stderr.trim() || stdout.trim()).split("\n").slice(-2).join(" ");
        reject(new Error(why || error.message, { cause: error }));
      });
      const giveUp = () => {
        // A process that it has started may hold its output open.
        for (const stream of [child.stdout, child.stderr]) stream?.destroy();
        child.kill(options.killSignal);
      };
      const deadline = timeout > 0 ? setAwakeTimeout(giveUp, timeout) : null;
      child.stdin?.on("error", () => {}).end(input);
    });
  return whenDescriptorsAllow(run);
}
