import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { type Home, isWithin, type ProcessId, readJson, replaceFile } from "@roslin/system";
import { toBytes } from "@roslin/workspace";

/** A user's folder in which one swarm works directly. */
export interface SharedFolder {
  /** The key of the swarm. */
  key: string;
  /** Its real path on this machine. */
  root: string;
  hidden: string[];
}

/** What one swarm knows of the repositories in its folder, by their paths from the root. Other swarms read it too. */
export interface GitRecord {
  /** The user's `.git` folders and files, which the sandboxes never see. */
  covered: string[];
  /** The other repositories, such as those that clones have made, each with the timestamps of its settings and hooks. */
  exposed: Record<string, string>;
  /** Set from before a sandbox can run in the folder until it has been searched for the last time. */
  use: { folder: SharedFolder; runner: ProcessId | null } | null;
}

/** A swarm whose sandboxes may be running, or may have left a repository that has not been disarmed. */
export type OtherSwarm = NonNullable<GitRecord["use"]> & Pick<GitRecord, "covered">;

export function mirrorsOf(home: Home, key: string): string {
  return join(home.sandboxesOf(key), ".git-mirrors");
}

export function readRecord(home: Home, key: string): GitRecord {
  return readJson<GitRecord>(recordOf(home, key)) ?? { covered: [], exposed: {}, use: null };
}

export function writeRecord(home: Home, key: string, record: GitRecord): void {
  replaceFile(recordOf(home, key), JSON.stringify(record));
}

/** The other swarms of the home that are using this folder, one in it or one around it. */
export function othersIn(home: Home, { key, root }: Pick<SharedFolder, "key" | "root">): OtherSwarm[] {
  return readdirSync(home.folder("sandboxes"))
    .filter((other) => other !== key && existsSync(recordOf(home, other)))
    .map((other) => readRecord(home, other))
    .flatMap(({ use, covered }) => (use ? { ...use, covered } : []))
    .filter(({ folder }) => isWithin(root, folder.root) || isWithin(folder.root, root));
}

/** Whether the other swarms take a `.git` for the user's. Null if it lies in the folder of none. `path` is absolute. */
export function isCoveredByAll(others: OtherSwarm[], path: string): boolean | null {
  const around = others.filter(
    ({ folder }) => isWithin(path, folder.root) && !folder.hidden.some((hidden) => isWithin(path, hidden)),
  );
  if (around.length === 0) return null;
  return around.every(({ folder, covered }) => covered.includes(toBytes(relative(folder.root, path))));
}

/** Whether the clones of another swarm can write to the `.git` of one of `tops`, and so decide what it names. */
export function hasExposedGit(home: Home, folder: Pick<SharedFolder, "key" | "root">, tops: string[]): boolean {
  const others = othersIn(home, folder);
  const entries = tops.map((top) => `${top}/.git`).filter(existsSync);
  return entries.some((entry) => isCoveredByAll(others, entry) === false);
}

function recordOf(home: Home, key: string): string {
  return join(mirrorsOf(home, key), "repositories.json");
}
