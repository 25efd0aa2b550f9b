import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createOnce, identify, isAlive, type ProcessId, readJson } from "@roslin/machine";

/**
 * Takes an exclusive lock that lasts as long as this process. Node has no `flock`, and deleting a stale lock file races
 * with whoever deleted it first. So locks are numbered and the newest is never deleted: whoever finds its owner dead
 * may try to make the next, and only one of them can.
 */
export function tryLock(folder: string): boolean {
  const numbers = () =>
    readdirSync(folder)
      .filter((name) => /^\d+$/.test(name))
      .map(Number);
  const path = (number: number) => join(folder, String(number));
  const newest = Math.max(0, ...numbers());
  const owner = readJson<ProcessId>(path(newest));
  if (owner && isAlive(owner)) return false;

  const mine = newest + 1;
  if (!createOnce(path(mine), JSON.stringify(identify(process.pid)))) return false;
  // After a long stall, the number may be free only because a later owner has tidied it away.
  if (Math.max(...numbers()) !== mine) return false;
  for (const number of numbers()) if (number < mine) rmSync(path(number), { force: true });
  return true;
}
