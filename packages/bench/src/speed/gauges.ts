import { readdirSync, readFileSync } from "node:fs";
import type { ProcessInfo } from "@roslin/testkit/cluster";

/** Proportional set size: a page that several processes share is divided between them. */
export function pssMegabytes({ pid }: ProcessInfo): number {
  return kilobytes(`/proc/${pid}/smaps_rollup`, "Pss") / 1024;
}

export function peakMegabytes(pid: number): number {
  return kilobytes(`/proc/${pid}/status`, "VmHWM") / 1024;
}

/** What the machine's processes and its kernel hold that is not a cache of files. */
export function heldMegabytes(): number {
  const fields = ["AnonPages", "SUnreclaim", "KernelStack", "PageTables", "Percpu"];
  return sum(fields.map((field) => kilobytes("/proc/meminfo", field))) / 1024;
}

/** From the scheduler's count for each thread, which is finer than the ticks in `stat`. */
export function processorMs({ pid }: ProcessInfo): number {
  const threads = attempt(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  return sum(threads.map((thread) => Number.parseInt(read(`/proc/${pid}/task/${thread}/schedstat`) || "0", 10))) / 1e6;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? Number.NaN;
}

function kilobytes(file: string, field: string): number {
  return Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(read(file))?.[1] ?? 0);
}

/** A process may end while it is looked at. */
function read(file: string): string {
  return attempt(() => readFileSync(file, "utf8")) ?? "";
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
