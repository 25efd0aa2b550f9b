import { existsSync, lstatSync, writeFileSync } from "node:fs";
import { isAbsolute, join, normalize } from "node:path";
import { isWithin } from "@roslin/system";
import { INSIDE, type Mount } from "../kinds/kind.ts";

/** Where a sandbox finds the private `.git` folders, and the objects that they borrow. */
export const GIT_FOLDER = "/run/roslin-git";

/** A sandbox has its own of these, so no workspace can lie in one. */
const PRIVATE = [...Object.values(INSIDE).filter((path) => path !== INSIDE.temp), GIT_FOLDER, "/proc", "/dev", "/sys"];
/** A workspace can lie in one of these, but cannot replace it. All but the first are read-only. */
const SYSTEM = [
  INSIDE.temp,
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib32",
  "/lib64",
  "/etc",
  "/opt",
  "/nix",
  "/var/lib/dpkg",
];

/**
 * A workspace's path in a sandbox. That is its path on the user's machine, since virtual environments and build caches
 * hold that one, unless the sandbox needs it for something else.
 */
export function mountPointFor(path: string | null): string {
  return path !== null && isFree(path) ? path : INSIDE.workspace;
}

/** The top of the repository in a sandbox, for a workspace at `path` that is `prefix` of it. Null if there is no room. */
export function topFor(path: string, prefix: string): string | null {
  const top = path.slice(0, path.length - prefix.length);
  return prefix === "" ? path : `${path}/`.endsWith(`/${prefix}`) && isFree(top) ? top : null;
}

/** Puts a private git folder at `target`. Where this machine has a file there, as in a worktree, that points to it. */
export function gitMounts(folder: string, target: string, name: string, isFile = isGitFile(target)): Mount[] {
  if (!isFile) return [{ source: folder, target, isReadOnly: false }];
  const inside = join(GIT_FOLDER, name);
  writeFileSync(`${folder}.file`, `gitdir: ${inside}\n`);
  return [
    { source: folder, target: inside, isReadOnly: false },
    { source: `${folder}.file`, target, isReadOnly: true },
  ];
}

/** Mounts a repository's own objects at `target`, and those that it borrows at the paths by which it names them. */
export function objectMounts([own = "", ...borrowed]: string[], target: string): Mount[] {
  const others = borrowed.filter(isFree).map((path) => ({ source: path, target: path, isReadOnly: true }));
  return [{ source: own, target, isReadOnly: true }, ...others];
}

function isGitFile(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

function isFree(path: string): boolean {
  if (!isAbsolute(path) || normalize(path) !== path || /[\0\n]/.test(path)) return false;
  if (PRIVATE.some((own) => isWithin(path, own)) || [...PRIVATE, ...SYSTEM].some((own) => isWithin(own, path)))
    return false;
  return existsSync(path) || !SYSTEM.slice(1).some((own) => isWithin(path, own));
}
