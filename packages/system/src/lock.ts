import { readdirSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { createOnce, readJson } from "./files.ts";
import { identify, isAlive, type ProcessId } from "./processes.ts";

/**
 * Takes an exclusive lock, and returns what releases it, or null if another has it. The end of this process releases it
 * too. Node has no `flock`, and deleting a stale lock file races with whoever deleted it first. So locks are numbered
 * and the newest is never deleted: whoever finds its owner dead may try to make the next, and only one of them can.
 */
export function tryLock(folder: string): (() => void) | null {
  const numbers = () =>
    readdirSync(folder)
      .filter((name) => /^\d+$/.test(name))
      .map(Number);
  const path = (number: number) => join(folder, String(number));
  const newest = Math.max(0, ...numbers());
  const owner = readJson<ProcessId>(path(newest));
  if (owner && isAlive(owner)) return null;

  const mine = newest + 1;
  if (!createOnce(path(mine), JSON.stringify(identify(process.pid)))) return null;
  // After a long stall, the number may be free only because a later owner has deleted its file.
  if (Math.max(...numbers()) !== mine) return null;
  for (const number of numbers()) if (number < mine) rmSync(path(number), { force: true });
  return () => truncateSync(path(mine));
}
