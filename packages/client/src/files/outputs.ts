import { join } from "node:path";
import type { Session } from "@roslin/daemon";
import { NO_FILES } from "@roslin/protocol";
import { Folder, isSafePath, saveIn, toText, versionOf } from "@roslin/workspace";
import type { CloneLanding } from "./results.ts";
import { storeOf } from "./send.ts";

/**
 * Brings back the ignored files that clones have made. One goes into the user's folder only if nothing there has its
 * name. The others, and all if there is no such folder, go below the returned `outputs`.
 */
export async function pullOutputs(
  session: Session,
  key: string,
  work: CloneLanding[],
  into: { folder: string; isGuarded(path: string): boolean } | null,
): Promise<{ written: string[]; outputs: string | null }> {
  const store = storeOf(session, key);
  const spare = join(session.context.home.resultsOf(key), "ignored");
  const files = into && new Folder(into.folder);
  const written: string[] = [];
  /** The contents that have been brought back under each name. */
  const seen = new Map<string, string[]>();
  let isSpareUsed = false;
  // A clone gets the files of those that it starts after, so the latest version has the first claim to a name.
  for (const { clone, outputs } of work.toReversed()) {
    const changes = outputs === null ? [] : await store.changes(NO_FILES, outputs);
    const fresh = changes.filter(
      ({ path, after }) => after && isSafePath(path) && !seen.get(path)?.includes(after.oid),
    );
    for await (const [{ path, after }, file] of store.contents(fresh)) {
      if (!file || !after) continue;
      const isFirst = !seen.has(path);
      seen.set(path, [...(seen.get(path) ?? []), after.oid]);
      const stat = files?.stat(path);
      const held = stat?.size === file.content.length ? files?.read(path) : null;
      if (held && versionOf(held).oid === after.oid) continue;
      if (isFirst && !stat && !into?.isGuarded(toText(path)) && files?.write(path, file, false)) {
        written.push(toText(path));
      } else {
        saveIn(isFirst ? spare : join(spare, `.${clone}`), path, file);
        isSpareUsed = true;
      }
    }
  }
  return { written: written.sort(), outputs: isSpareUsed ? spare : null };
}
