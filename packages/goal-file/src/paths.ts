import { homedir } from "node:os";
import { resolve } from "node:path";
import { RoslinError } from "@roslin/base";
import type { Permission } from "@roslin/protocol";
import { type Env, leadsOutOf, readTextFile, realPathOf } from "@roslin/system";

/** Where a goal was written, and where it is run from. Null for one that did not come from this machine. */
export type Local = { folder: string; cwd: string; env: Env; guard?: ReadGuard } | null;

/**
 * Limits the reading of a goal whose author is not the user. It is asked before anything is read, because an error may
 * quote what was. Paths are absolute, and a refusal is a `RoslinError`.
 */
export interface ReadGuard {
  /** `what` names the part of the goal that needs the permission. */
  require(permission: Permission, what: string): void;
  allowsPath(path: string): boolean;
  requirePath(path: string): void;
  readText(path: string, maxBytes?: number): string;
}

export function localPath(typed: string, local: Local): string {
  const { folder, env, guard } = requireLocal(local);
  const path = resolve(
    folder,
    typed.replaceAll("\\", "/").replace(/^~(?=\/|$)/, () => env.HOME ?? homedir()),
  );
  guard?.requirePath(path);
  return path;
}

/** Reads a file that a goal names. */
export function readNamedFile(path: string, guard: ReadGuard | undefined, maxBytes?: number): string {
  return guard ? guard.readText(path, maxBytes) : readTextFile(path, maxBytes);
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
