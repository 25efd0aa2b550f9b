import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  type Home,
  identify,
  isAlive,
  type ProcessId,
  randomId,
  readJson,
  removeTree,
  replaceFile,
} from "@roslin/system";

interface Note {
  path: string;
  process: ProcessId | null;
}

/**
 * Gives `work` a path that starts with `prefix`, and deletes whatever is there afterwards. If this process is killed
 * first, a note in the home lets the next sweep do that.
 */
export async function withScratch<T>(home: Home, prefix: string, work: (path: string) => T | Promise<T>): Promise<T> {
  const id = randomId(6);
  const [file, path] = [join(home.folder("scratch"), `${id}.json`), prefix + id];
  replaceFile(file, JSON.stringify({ path, process: identify(process.pid) } satisfies Note));
  try {
    return await work(path);
  } finally {
    // A path that could not be made may not be removable either, and `work` has the better error.
    await removeTree(path).catch(() => {});
    rmSync(file, { force: true });
  }
}

export async function sweepScratch(home: Home): Promise<void> {
  const folder = home.folder("scratch");
  for (const name of readdirSync(folder).filter((each) => each.endsWith(".json"))) {
    const note = readJson<Note>(join(folder, name));
    if (note?.process && isAlive(note.process)) continue;
    if (note) await removeTree(note.path).catch(() => {});
    rmSync(join(folder, name), { force: true });
  }
}
