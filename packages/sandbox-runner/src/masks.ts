import { lstatSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { type Env, errnoOf, isWithin, realPathOf } from "@roslin/system";
import { trackedContent } from "@roslin/workspace";

/** A mount over one path of the workspace. */
export interface Mask {
  /**
   * `hidden` shows an empty file or folder. `committed` shows a hidden or read-only file as git has it, because if git
   * saw a change, a commit would include it and a stash would fail half-way. `protected` is read-only by the goal's
   * `protect`. `pinned` is a parent folder of another mask, which could otherwise be renamed and created again without the mask.
   */
  kind: "hidden" | "committed" | "read-only" | "protected" | "pinned";
  /** Relative to the workspace's root. */
  path: string;
  /** What is mounted there. Null is an empty folder. */
  source: string | null;
  /** The covered file's inode. A mount detaches when the file is replaced from outside, as most editors do. */
  inode: number;
}

/** The paths that no sandbox may read, and those that none may change. */
export interface ProtectedPaths {
  hidden: string[];
  readOnly: string[];
}

/** The masks for one sandbox, parents before their children. Stand-ins for masked files are written in `scratch`. */
export function planMasks(workspace: string, { hidden, readOnly }: ProtectedPaths, scratch: string, env: Env): Mask[] {
  const root = realPathOf(workspace);
  const masks = new Map<string, Mask>();
  const add = (kind: Mask["kind"], real: string, source: string | null) =>
    masks.set(real, { kind, path: relative(root, real), source, inode: statSync(real).ino });
  const isCovered = (real: string) => [...masks.keys()].some((other) => isWithin(real, other));

  const standIn = (real: string, content: Buffer | string) => {
    const source = join(scratch, `mask-${masks.size}`);
    mkdirSync(scratch, { recursive: true });
    rmSync(source, { force: true });
    writeFileSync(source, content, { mode: statSync(real).mode });
    return source;
  };
  const cover = (real: string, isHidden: boolean) => {
    const isFile = statSync(real).isFile();
    const committed = isFile ? trackedContent(real, env) : null;
    if (committed) add("committed", real, standIn(real, committed));
    else if (isHidden) add("hidden", real, isFile ? standIn(real, "") : null);
    else add("read-only", real, real);
  };

  for (const real of within(root, hidden)) if (!isCovered(real)) cover(real, true);
  for (const real of within(root, readOnly)) if (!isCovered(real)) cover(real, false);
  for (const real of [...masks.keys()])
    for (let above = dirname(real); above !== root && !isReadOnly(above); above = dirname(above))
      add("pinned", above, above);
  return [...masks.values()].sort((a, b) => a.path.length - b.path.length);

  function isReadOnly(real: string): boolean {
    return [...masks].some(([other, { kind }]) => kind === "read-only" && isWithin(real, other));
  }
}

/** Whether any of these paths lies in the workspace with no mask over it, or with one that has detached. */
export function isExposed(workspace: string, paths: string[], masks: Mask[]): boolean {
  const root = realPathOf(workspace);
  const holds = (real: string) => (mask: Mask) =>
    mask.kind !== "pinned" &&
    isWithin(real, join(root, mask.path)) &&
    lstatSync(join(root, mask.path), { throwIfNoEntry: false })?.ino === mask.inode;
  return within(root, paths).some((real) => !masks.some(holds(real)));
}

/**
 * The patterns by which the sandbox's git ignores the masked files that it does not track. Otherwise `git add -A` would
 * commit an empty stand-in, so that the user's next `git commit -a` would commit their keys, and `git stash -u` would
 * fail half-way.
 */
export function ignorePatterns(masks: Mask[], prefix: string): string[] {
  // One pattern for each parent folder, including those of `prefix`, since any may be the root of a repository.
  const endings = (path: string) => path.split("/").map((_, at, parts) => `/${parts.slice(at).join("/")}`);
  return masks
    .filter(
      ({ kind, source }) => (kind === "hidden" || kind === "read-only") && source !== null && statSync(source).isFile(),
    )
    .flatMap(({ path }) => endings(`${prefix}${path}`.replace(/[\\*?[ ]/g, "\\$&")));
}

/** Those of `paths` that exist below `root`, with their links followed, shortest first. */
function within(root: string, paths: string[]): string[] {
  const reals = paths.map(realPathOf).filter((real) => real !== root && isWithin(real, root));
  return reals.filter(exists).sort((a, b) => a.length - b.length);
}

/**
 * An MCP server's argument need not be a valid path, so most errors mean "no". Denied access throws, because a clone
 * could restore the folder's permissions and reach the unmasked file.
 */
function exists(path: string): boolean {
  try {
    return Boolean(statSync(path));
  } catch (error) {
    if (errnoOf(error) === "EACCES") throw error;
    return false;
  }
}
