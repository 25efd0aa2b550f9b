import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Env } from "@roslin/machine";
import { RoslinError } from "@roslin/protocol";

/** Where a goal was written, and where it is run from. Null for one that did not come from this machine. */
export type Local = { folder: string; cwd: string; env: Env } | null;

export function localPath(typed: string, local: Local): string {
  const { folder, env } = onThisMachine(local);
  return resolve(
    folder,
    typed.replaceAll("\\", "/").replace(/^~(?=\/|$)/, () => env.HOME ?? homedir()),
  );
}

export function onThisMachine(local: Local): NonNullable<Local> {
  if (local) return local;
  throw new RoslinError(
    "bad_input",
    "A goal sent over the API may not name local files, programs or variables. Remove this, or use `roslin run`.",
  );
}
