import { spawn } from "node:child_process";
import { existsSync, renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Home } from "./home.ts";
import { randomId } from "./ids.ts";
import { runProgram } from "./processes.ts";

const ENV = { PATH: "/usr/bin:/bin" };
/** Unlike Node, this can delete a folder that a tool has made read-only, or one too deep to name its files. */
const FORCED = 'rm -rf "$@" || { chmod -R u+rwX "$@"; rm -rf "$@"; }';

/** Deletes a file or a folder, whatever a clone has done to it. */
export async function removeTree(path: string): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch(() =>
    runProgram("/bin/sh", ["-c", FORCED, "sh", path], { env: ENV, timeout: 0 }),
  );
}

/**
 * Takes a large folder of the home away at once. Deleting its files can take seconds, so a process does that in the
 * background, along with any that an earlier one was kept from deleting.
 */
export function trashTree(home: Home, path: string): void {
  if (!existsSync(path)) return;
  const [trash, name] = [home.folder("trash"), randomId(6)];
  renameSync(path, join(trash, name));
  const script = `set -- ./${name} $(find . -mindepth 1 -maxdepth 1 -cmin +60); ${FORCED}`;
  spawn("nice", ["/bin/sh", "-c", script], { cwd: trash, env: ENV, detached: true, stdio: "ignore" })
    .on("error", () => {})
    .unref();
}
