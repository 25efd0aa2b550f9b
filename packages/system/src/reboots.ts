import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { createOnce, errnoOf, replaceFile } from "./files.ts";
import { randomId } from "./ids.ts";
import { bootId } from "./processes.ts";

// A file that was never flushed can be empty or out of date after a power cut, while newer files beside it are whole.
// So it is trusted only until the machine next starts.

/** Deletes `paths` if the machine has started since the last call with this `marker`, which is a file. */
export function dropAfterReboot(marker: string, paths: string[]): void {
  if (!existsSync(marker)) createOnce(marker, bootId());
  if (readFileSync(marker, "utf8") === bootId()) return;
  // All are renamed first, so that a slow deletion cannot reach what another process has made again.
  const old = paths.map((path) => {
    const name = `${path}.${randomId(4)}.tmp`;
    try {
      renameSync(path, name);
    } catch (error) {
      if (errnoOf(error) !== "ENOENT") throw error;
    }
    return name;
  });
  replaceFile(marker, bootId());
  for (const path of old) rmSync(path, { recursive: true, force: true });
}
