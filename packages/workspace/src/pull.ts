import { mkdirSync } from "node:fs";
import type { Snapshot } from "@roslin/protocol";
import { canTravel, type File, Folder } from "./folder.ts";
import { toText } from "./git.ts";
import { type Store, type Version, versionOf } from "./store.ts";

export interface Pulled {
  written: string[];
  deleted: string[];
  /** Local edits that the swarm's work would have replaced. `beside` is where that is instead, unless it is a deletion. */
  kept: { path: string; beside: string | null }[];
}

/**
 * Makes the changes between two snapshots in a person's folder, except to a file that is no longer as it was in `from`,
 * or that `isGuarded`.
 */
export async function pull(
  store: Store,
  root: string,
  from: Snapshot,
  to: Snapshot,
  suffix: string,
  isGuarded: (path: string) => boolean = () => false,
): Promise<Pulled> {
  const changes = (await store.changes(from, to)).filter(({ path }) => canTravel(path));
  mkdirSync(root, { recursive: true });
  const folder = new Folder(root);
  const holds = (path: string, version: Version | null) => {
    const file = folder.read(path);
    if (!file || !version) return !version && (folder.stat(path)?.isDirectory() ?? true);
    return file.mode === version.mode && versionOf(file).oid === version.oid;
  };
  /** If something other than a folder is on the way to it, the suffix goes on the first folder. */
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
    const isUnedited = holds(path, before) && !isGuarded(toText(path));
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
