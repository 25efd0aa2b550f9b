import { homedir } from "node:os";
import { resolve } from "node:path";
import { RoslinError } from "@roslin/base";
import { type Env, leadsOutOf, realPathOf } from "@roslin/system";

/** Where a goal was written, and where it is run from. Null for one that did not come from this machine. */
export type Local = { folder: string; cwd: string; env: Env } | null;

export function localPath(typed: string, local: Local): string {
  const { folder, env } = requireLocal(local);
  return resolve(
    folder,
    typed.replaceAll("\\", "/").replace(/^~(?=\/|$)/, () => env.HOME ?? homedir()),
  );
}

export function requireLocal(local: Local): NonNullable<Local> {
  if (local) return local;
  throw new RoslinError(
    "bad_input",
    "A goal sent over the API may not name local files, programs or variables. Remove this, or use `roslin run`.",
  );
}

/** Refuses a link that leads elsewhere. A repository or a clone may have planted it to expose another folder. */
export function defaultWorkspace(cwd: string): string {
  const path = resolve(cwd, "workspace");
  if (!leadsOutOf(cwd, path)) return path;
  throw new RoslinError(
    "bad_input",
    `${path} is a link to ${realPathOf(path)}. To work there, name it with --workspace.`,
  );
}
