import { statfsSync } from "node:fs";
import { RoslinError } from "@roslin/base";
import type { Home } from "./home.ts";

/** A broker turns its store off when the disk is full. So it is stopped just before, and needs more space to start. */
export const MIN_FREE_BYTES = { toGoOn: 512 * 1024, toStart: 4 * 1024 * 1024 };
const POLL_MS = 500;

export function diskFullError(home: Home, bytes: number): RoslinError | null {
  const { bavail, bfree, blocks, bsize } = statfsSync(home.path);
  // Some network file systems report no size at all.
  if (blocks === 0 || (process.getuid?.() === 0 ? bfree : bavail) * bsize >= bytes) return null;
  const fix = "All that was stored is kept. Free some space, and then `roslin resume` goes on.";
  return new RoslinError("disk_full", `The disk that holds ${home.path} is full. ${fix}`);
}

/** Aborts, with the error as its reason, if the disk fills before `until` aborts. */
export function watchDisk(home: Home, until: AbortSignal): AbortSignal {
  const full = new AbortController();
  const timer = setInterval(() => {
    try {
      const error = diskFullError(home, MIN_FREE_BYTES.toGoOn);
      if (error) full.abort(error);
    } catch {
      // The home has been deleted, which is reported elsewhere.
    }
  }, POLL_MS).unref();
  until.addEventListener("abort", () => clearInterval(timer));
  return full.signal;
}
