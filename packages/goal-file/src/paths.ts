import { homedir } from "node:os";
import { resolve } from "node:path";
import { RoslinError } from "@roslin/base";
import type { Env } from "@roslin/system";
import { leadsOutOf, realPathOf } from "@roslin/system";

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

/** A link of that name may have come with a cloned repository, or from a clone, and would give a sandbox what it leads to. */
export function defaultWorkspace(cwd: string): string {
  const path = resolve(cwd, "workspace");
  if (!leadsOutOf(cwd, path)) return path;
  throw new RoslinError(
    "bad_input",
    `${path} is a link to ${realPathOf(path)}. To work there, name it with --workspace.`,
  );
}
