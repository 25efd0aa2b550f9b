import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

export interface ProcessInfo {
  pid: number;
  command: string;
}

/** The live processes that have `marker` in their command line, environment or folder, and `named` in the first. */
export function processesWith(marker: string, named = ""): ProcessInfo[] {
  if (!existsSync("/proc/self/cmdline")) {
    const lines = execFileSync("ps", ["-axEww", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: 1 << 28 }).split(
      "\n",
    );
    return lines
      .filter((line) => line.includes(marker) && line.includes(named))
      .map((line) => ({ pid: Number.parseInt(line, 10), command: line }));
  }
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  return pids.flatMap((pid) => {
    try {
      const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
      // Most are the kernel's threads, which have no command line.
      if (command === "" || !command.includes(named)) return [];
      const traces = [command, readFileSync(`/proc/${pid}/environ`, "utf8"), readlinkSync(`/proc/${pid}/cwd`)];
      return traces.some((trace) => trace.includes(marker)) ? [{ pid, command }] : [];
    } catch {
      return [];
    }
  });
}
