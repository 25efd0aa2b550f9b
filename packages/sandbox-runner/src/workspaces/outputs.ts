import { createWriteStream, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { NO_FILES, type Snapshot } from "@roslin/protocol";
import { type Change, type Copy, type File, isSafePath, LIMITS, paced, type Store, toText } from "@roslin/workspace";

// A clone's outputs are the ignored files that it made. They travel in a snapshot of their own, and are never merged.

/** Files beyond what a snapshot can hold are copied to `oversizeFolder` instead, so that their size fails no clone. */
export async function saveOutputs(store: Store, copy: Copy, head: Snapshot, oversizeFolder: string) {
  const { files } = copy;
  const sizes: { path: string; size: number }[] = [];
  for await (const path of paced(await copy.outputs(head))) sizes.push({ path, size: files.stat(path)?.size ?? 0 });
  const [sent, left]: [string[], string[]] = [[], []];
  let bytes = 0;
  for (const { path, size } of sizes.sort((a, b) => a.size - b.size)) {
    bytes += size;
    (size <= LIMITS.fileBytes && bytes <= LIMITS.bytes && sent.length < LIMITS.files ? sent : left).push(path);
  }
  function* contents(): Generator<[string, File]> {
    for (const path of sent) {
      const file = readIfAllowed(() => files.read(path));
      if (file) yield [path, file];
    }
  }
  const snapshot = sent.length > 0 ? await store.edit(NO_FILES, contents(), "outputs") : NO_FILES;
  if (snapshot !== NO_FILES) await store.publish(snapshot, [NO_FILES]);
  for (const path of left) {
    const [content, target] = [readIfAllowed(() => files.stream(path)), join(oversizeFolder, toText(path))];
    mkdirSync(dirname(target), { recursive: true });
    if (content) await pipeline(content, createWriteStream(target));
  }
  return {
    outputs: snapshot === NO_FILES ? null : snapshot,
    oversize: left.length > 0 ? { folder: oversizeFolder, paths: left.slice(0, 100).map(toText) } : null,
  };
}

export async function addOutputs(store: Store, { files }: Copy, snapshot: Snapshot): Promise<void> {
  const missing: Change[] = [];
  for await (const change of paced(await store.changes(NO_FILES, snapshot)))
    if (isSafePath(change.path) && !files.stat(change.path)) missing.push(change);
  for await (const [{ path }, file] of store.contents(missing)) if (file) files.write(path, file, false);
}

/** A clone may have made a file that nobody can read. */
function readIfAllowed<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}
