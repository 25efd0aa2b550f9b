import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

export interface Found {
  pid: number;
  command: string;
}

/** The live processes that have `marker` in their command line, environment or working folder. */
export function processesWith(marker: string): Found[] {
  if (!existsSync("/proc/self/cmdline")) {
    const lines = execFileSync("ps", ["-axEww", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: 1 << 28 }).split(
      "\n",
    );
    return lines
      .filter((line) => line.includes(marker))
      .map((line) => ({ pid: Number.parseInt(line, 10), command: line }));
  }
  return readdirSync("/proc").flatMap((name) => {
    try {
      const command = readFileSync(`/proc/${name}/cmdline`, "utf8").replaceAll("\0", " ");
      const traces = [command, readFileSync(`/proc/${name}/environ`, "utf8"), readlinkSync(`/proc/${name}/cwd`)];
      return /^\d+$/.test(name) && traces.some((trace) => trace.includes(marker))
        ? [{ pid: Number(name), command }]
        : [];
    } catch {
      return [];
    }
  });
}
