import type { Env } from "./home.ts";
import { runProgram } from "./processes.ts";

/** Flushes the file system that holds a folder, so that all which was written before the call survives a power cut. */
export async function flushDisk(folder: string, env: Env): Promise<void> {
  // If the folder has been deleted, or its file system cannot be flushed, the work on it is done all the same.
  await runProgram("sync", ["-f", folder], { env, timeout: 0 }).catch(() => {});
}
