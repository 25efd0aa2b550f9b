import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, RoslinError } from "@roslin/base";
import type { Span } from "@roslin/protocol";
import { isSameVersion } from "./copy.ts";
import { type File, Folder, isSafePath, MODES } from "./folder.ts";
import { parentsOf, toText } from "./paths.ts";
import { type Change, type Store, type Version, versionOf } from "./store.ts";

/** New files wait here, on the folder's own disk, until all of them are ready. */
const STAGING = ".roslin-pull";

export interface Pulled {
  written: string[];
  deleted: string[];
  /** The files that could not be changed. `beside` is where the other version went, if it was saved. */
  kept: { path: string; beside: string | null }[];
}

export interface PullOptions {
  /** Whether a file has to stay as it is. */
  isProtected?(path: string): boolean;
  /** Make the other changes even if some cannot be made. */
  isPartial?: boolean;
  /** A folder for the versions that could not be applied. */
  keepIn?: string;
  /** A folder that first gets each file that is replaced or deleted. */
  backUpIn?: string;
}

interface Step {
  path: string;
  /** The new file's name in the staging folder, or null for a deletion. */
  draft: string | null;
}

/**
 * Makes the change of `span` in the user's folder, by a three-way merge with what they have changed since. It makes all
 * of it or none. If it is killed half-way, a repeat completes it.
 */
export async function pull(store: Store, root: string, span: Span, options: PullOptions = {}): Promise<Pulled> {
  const changes = (await store.changes(span.before, span.after)).filter(({ path }) => isSafePath(path));
  mkdirSync(root, { recursive: true });
  discardInterruptedPull(root);
  if (changes.length === 0) return { written: [], deleted: [], kept: [] };
  const [folder, staging] = [new Folder(root), new Folder(join(root, STAGING))];
  try {
    mkdirSync(staging.root);
    writeFileSync(join(staging.root, ".gitignore"), "*\n");
    const { steps, kept } = await stage(store, changes, folder, staging, options);
    if (kept.length > 0 && !options.isPartial) return { written: [], deleted: [], kept };
    if (options.backUpIn) for (const { path } of steps) saveIn(options.backUpIn, path, folder.read(path));
    applyAll(steps, folder, staging);
    const paths = (isWritten: boolean) =>
      steps.flatMap(({ path, draft }) => (isWritten === !!draft ? toText(path) : []));
    return { written: paths(true), deleted: paths(false), kept };
  } catch (cause) {
    if (cause instanceof RoslinError) throw cause;
    const fix = "Nothing there has been changed. Fix that, and try again.";
    throw new RoslinError("setup", `Cannot write to ${root}: ${messageOf(cause)}. ${fix}`, { cause });
  } finally {
    discardInterruptedPull(root);
  }
}

export function discardInterruptedPull(root: string): void {
  rmSync(join(root, STAGING), { recursive: true, force: true });
}

/** Writes a file below a folder of Roslin's own, and returns its whole path. */
export function saveIn(root: string, path: string, file: File | null): string | null {
  if (!file) return null;
  mkdirSync(root, { recursive: true });
  new Folder(root).write(path, file, true);
  return join(root, toText(path));
}

async function stage(store: Store, changes: Change[], folder: Folder, staging: Folder, options: PullOptions) {
  const steps: Step[] = [];
  const kept: Pulled["kept"] = [];
  const deleted = new Set<string>();
  for await (const [{ path, before, after }, theirs] of store.contents(changes)) {
    const mine = folder.read(path);
    const version = mine && versionOf(mine);
    if (isSameVersion(version, after)) continue;
    const isUnedited = isSameVersion(version, before);
    const file = isUnedited ? theirs : mine && theirs && before && (await mergeFile(store, before, mine, theirs));
    if (file && isSameVersion(version, versionOf(file))) continue;
    const isPossible = (file ? hasRoom(folder, path, deleted) : isUnedited) && !options.isProtected?.(toText(path));
    if (!isPossible) {
      kept.push({ path: toText(path), beside: options.keepIn ? saveIn(options.keepIn, path, theirs) : null });
    } else if (file) {
      const draft = String(steps.length);
      staging.write(draft, file, false);
      const old = folder.stat(path);
      if (old?.isFile() && mine?.mode === file.mode) chmodSync(join(staging.root, draft), old.mode);
      steps.push({ path, draft });
    } else {
      deleted.add(path);
      steps.push({ path, draft: null });
    }
  }
  return { steps, kept };
}

/** Whether a file can be put at `path` once the `deleted` files have gone. */
function hasRoom(folder: Folder, path: string, deleted: Set<string>): boolean {
  if (parentsOf(path).some((parent) => folder.stat(parent)?.isDirectory() === false && !deleted.has(parent)))
    return false;
  const willGo = (each: string): boolean => {
    const entries = folder.list(each);
    return deleted.has(each) || (entries.length > 0 && entries.every(({ name }) => willGo(`${each}/${name}`)));
  };
  return !folder.stat(path)?.isDirectory() || willGo(path);
}

/** Null if the two have changed the same lines, or are not text. */
async function mergeFile(store: Store, base: Version, mine: File, theirs: File): Promise<File | null> {
  if ([base, mine, theirs].some(({ mode }) => mode === MODES.link)) return null;
  const scratch = mkdtempSync(join(store.git.folder, "merge-"));
  try {
    const original = Buffer.from(await store.git.run(["cat-file", "blob", base.oid]), "latin1");
    const paths = [mine.content, original, theirs.content].map((content, at) => {
      writeFileSync(join(scratch, String(at)), content);
      return join(scratch, String(at));
    });
    if ((await store.git.ask(["merge-file", "-q", ...paths])) === null) return null;
    return { mode: mine.mode === base.mode ? theirs.mode : mine.mode, content: readFileSync(join(scratch, "0")) };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Takes every step, or after a failure takes back those that it took. */
function applyAll(steps: Step[], folder: Folder, staging: Folder): void {
  const taken: { path: string; backup: string | null }[] = [];
  const place = (path: string, name: string | null) => {
    if (name === null) return folder.remove(path);
    try {
      folder.adopt(path, join(staging.root, name));
    } catch (error) {
      // Part of the folder may be another disk.
      const file = staging.read(name);
      if (!file || !folder.write(path, file, false)) throw error;
    }
  };
  try {
    for (const { path, draft } of steps) {
      const old = folder.read(path);
      const backup = old && `old-${taken.length}`;
      if (backup && !folder.link(path, join(staging.root, backup))) staging.write(backup, old, false);
      place(path, draft);
      taken.push({ path, backup });
    }
  } catch (error) {
    for (const { path, backup } of taken.reverse()) place(path, backup);
    throw error;
  }
}
