import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { awakeMs, isOutOfDescriptors, RAISE_FILE_LIMIT, RoslinError, sleep } from "@roslin/base";

/**
 * What a runner, which needs the most, has open. One with no clone has about 25 descriptors, and each clone with an
 * isolated workspace adds about 13. The rest is for jobs, connections and short-lived programs.
 */
const NEEDED = { base: 48, perClone: 16 };
const AMPLE_CLONES = 1000;
/** Both ends of five pipes and of the one that reports a failed start, and two to spare. */
const FOR_A_SPAWN = 14;
const WAIT_MS = 10_000;

/** How many descriptors this process may have open. Outside Linux, Node raises that to thousands, and cannot read it. */
function descriptorLimit(): number {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync("/proc/self/limits", "utf8"))?.[1] ?? Infinity);
  } catch (error) {
    if (isOutOfDescriptors(error)) throw error;
    return Infinity;
  }
}

/** How many clones a worker or a runner can serve at once. */
export function clonesThatFit(limit = descriptorLimit()): number {
  return Math.floor((limit - NEEDED.base) / NEEDED.perClone);
}

/** A worker's slots, or null for any number, cut down to what its limit allows. */
export function slotsThatFit(slots: number | null): number | null {
  const most = clonesThatFit();
  return most < (slots ?? AMPLE_CLONES) ? most : slots;
}

/** Refuses a limit that is too low for even one clone, before anything can fail half-way. */
export function requireDescriptors(): void {
  const limit = descriptorLimit();
  if (clonesThatFit(limit) > 0) return;
  const why = `A process may have only ${limit} files open here, and Roslin needs ${NEEDED.base + NEEDED.perClone}.`;
  throw new RoslinError("setup", `${why} ${RAISE_FILE_LIMIT}`);
}

/** Throws unless a process can be started. A start that fails for lack of descriptors leaks those that Node did get. */
export function requireRoomToSpawn(): void {
  const opened: number[] = [];
  try {
    while (opened.length < FOR_A_SPAWN) opened.push(openSync("/dev/null", "r"));
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}

/** Node's `spawn`, but it throws when descriptors have run out, where Node would return a child with no pipes. */
export const spawnChild = ((...args: Parameters<typeof spawn>) => {
  requireRoomToSpawn();
  const child = spawn(...args);
  if (child.stdio !== undefined) return child;
  // Another thread has taken the room.
  child.on("error", () => {});
  throw Object.assign(new Error(`spawn ${child.spawnfile} EMFILE`), { code: "EMFILE" });
}) as typeof spawn;

/** Repeats `open` for some seconds while it fails for lack of descriptors. Such a failure must have done nothing. */
export async function whenDescriptorsAllow<T>(open: () => T | Promise<T>): Promise<T> {
  for (const untilMs = awakeMs() + WAIT_MS; ; await sleep(100)) {
    try {
      return await open();
    } catch (error) {
      if (!isOutOfDescriptors(error) || awakeMs() > untilMs) throw error;
    }
  }
}
