import { mkdirSync } from "node:fs";
import type { Snapshot } from "@roslin/protocol";
import { type File, Folder, isSafePath } from "./folder.ts";
import { toText } from "./git.ts";
import { type Store, type Version, versionOf } from "./store.ts";

export interface Pulled {
  written: string[];
  deleted: string[];
  /** Local files that were not replaced. `beside` is where the swarm's version went, or null for a deletion. */
  kept: { path: string; beside: string | null }[];
}

/**
 * Applies the changes between two snapshots to the user's folder. It leaves alone any file that differs from its
 * version in `from`, and any for which `isProtected` is true.
 */
export async function pull(
  store: Store,
  root: string,
  from: Snapshot,
  to: Snapshot,
  suffix: string,
  isProtected: (path: string) => boolean = () => false,
): Promise<Pulled> {
  const changes = (await store.changes(from, to)).filter(({ path }) => isSafePath(path));
  mkdirSync(root, { recursive: true });
  const folder = new Folder(root);
  const holds = (path: string, version: Version | null) => {
    const file = folder.read(path);
    if (!file || !version) return !version && (folder.stat(path)?.isDirectory() ?? true);
    return file.mode === version.mode && versionOf(file).oid === version.oid;
  };
  /** Writes the file under a name with the suffix. If a parent is not a folder, the first folder gets the suffix. */
  const setBeside = (path: string, file: File) => {
    for (let count = 1; ; count++) {
      const mark = `.${suffix}${count > 1 ? `-${count}` : ""}`;
      for (const beside of [path + mark, path.replace(/\/|$/, `${mark}$&`)]) {
        if (holds(beside, versionOf(file)) || (!folder.stat(beside) && folder.write(beside, file, false)))
          return beside;
      }
    }
  };

  const pulled: Pulled = { written: [], deleted: [], kept: [] };
  for await (const [{ path, before, after }, file] of store.contents(changes)) {
    if (holds(path, after)) continue;
    const isUnedited = holds(path, before) && !isProtected(toText(path));
    if (isUnedited && !file) {
      folder.remove(path);
      pulled.deleted.push(toText(path));
    } else if (isUnedited && file && folder.write(path, file, false)) {
      pulled.written.push(toText(path));
    } else {
      pulled.kept.push({ path: toText(path), beside: file && toText(setBeside(path, file)) });
    }
  }
  return pulled;
}
