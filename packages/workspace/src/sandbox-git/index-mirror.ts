import { copyFileSync, existsSync, lstatSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readJson, replaceFile } from "@roslin/system";
import { stampOf } from "../copy.ts";
import { isSafePath } from "../folder.ts";
import type { Repository } from "../repository.ts";
import { type PrivateGit, skipFilesOutside } from "./private-git.ts";

/** Each path's "MODE OID STAGE". A path with a conflict has several. */
type Entries = Map<string, string[]>;

/**
 * The index's part of a `GitMirror`. A clone's index file never reaches the user, since it could name paths inside
 * `.git`. Its changes do, entry by entry.
 */
export class IndexMirror {
  /** The private index as it was when both sides were last the same, and as it is now. */
  private readonly base: string;
  private readonly staged: string;
  /** Holds the timestamps of the user's index when the private one last had all of its entries. */
  private readonly stampFile: string;

  constructor(
    private readonly repository: Repository,
    private readonly own: PrivateGit,
    folder: string,
  ) {
    this.base = join(folder, "base.index");
    this.staged = join(folder, "staged.index");
    this.stampFile = join(folder, "index.json");
  }

  stage(): void {
    const content = this.own.read("index");
    const isChanged = content !== null && (!existsSync(this.base) || content !== readFileSync(this.base, "latin1"));
    if (isChanged) writeFileSync(this.staged, content, "latin1");
    else rmSync(this.staged, { force: true });
  }

  /** Makes the staged changes in the user's index, or unless they are `isWanted`, drops them. */
  async give(isWanted: boolean): Promise<void> {
    if (!existsSync(this.staged)) return;
    const wasCurrent = this.isCurrent();
    const [base, mine, theirs] = await Promise.all([this.base, this.staged, this.users].map((file) => this.list(file)));
    let isWhole = false;
    if (isWanted && base && mine && theirs) {
      const isSame = (one: Entries, path: string) => one.get(path)?.join() === base.get(path)?.join();
      const changed = [...new Set([...base.keys(), ...mine.keys()])].filter((path) => !isSame(mine, path));
      const free = changed.filter((path) => isSame(theirs, path) && isSafePath(path));
      isWhole = (await this.update(free, mine, theirs)) && free.length === changed.length;
    }
    renameSync(this.staged, this.base);
    replaceFile(this.stampFile, JSON.stringify(isWhole && wasCurrent ? this.userStamp() : null));
  }

  /** Gives the sandboxes the user's index, if that has entries that theirs lacks. */
  async take(isForced: boolean): Promise<void> {
    const { git, prefix } = this.repository;
    const isInUse = this.own.files.stat("index.lock") !== null;
    if (!isForced && (isInUse || (this.isCurrent() && (this.own.files.stat("index") || !existsSync(this.users)))))
      return;
    const stamp = this.userStamp();
    rmSync(this.base, { force: true });
    if (existsSync(this.users)) {
      const options = { env: { GIT_INDEX_FILE: this.base }, config: ["core.splitIndex=false", "index.sparse=false"] };
      copyFileSync(this.users, this.base);
      await git.run(["update-index", "--no-split-index", "--no-untracked-cache"], options);
      await skipFilesOutside(git, prefix, options);
    }
    this.own.write("index", existsSync(this.base) ? readFileSync(this.base, "latin1") : null);
    // Git reads again any file that is as new as its index, so the copy must not look newer than the user's.
    if (existsSync(this.users)) this.own.files.setTime("index", lstatSync(this.users).mtime);
    replaceFile(this.stampFile, JSON.stringify(stamp));
  }

  /** False if an entry names an object that is missing, or the user's index is locked. */
  private async update(paths: string[], mine: Entries, theirs: Entries): Promise<boolean> {
    if (paths.length === 0) return true;
    const { git } = this.repository;
    const added = paths.flatMap((path) => mine.get(path) ?? []).filter((entry) => !entry.startsWith("160000"));
    const oids = added.map((entry) => `${entry.split(" ")[1]}\n`).join("");
    if (/ missing$/m.test(await git.run(["cat-file", "--batch-check"], { input: oids }))) return false;
    const lines = paths.flatMap((path) => {
      const removal = theirs.get(path)?.[0]?.replace(/^\d+ (\w+) \d$/, "0 $1");
      return [...(removal ? [removal] : []), ...(mine.get(path) ?? [])].map((entry) => `${entry}\t${path}\0`);
    });
    return (await git.ask(["update-index", "-z", "--replace", "--index-info"], { input: lines.join("") })) !== null;
  }

  /** Null for a file that is not an index. */
  private async list(file: string): Promise<Entries | null> {
    const listing = await this.repository.git.ask(["ls-files", "--stage", "-z"], { env: { GIT_INDEX_FILE: file } });
    const entries: Entries = new Map();
    for (const line of listing?.split("\0").slice(0, -1) ?? []) {
      const path = line.slice(line.indexOf("\t") + 1);
      entries.set(path, [...(entries.get(path) ?? []), line.slice(0, line.indexOf("\t"))]);
    }
    return listing === null ? null : entries;
  }

  private get users(): string {
    return join(this.repository.gitDir, "index");
  }

  private userStamp(): string {
    return stampOf(lstatSync(this.users, { throwIfNoEntry: false }));
  }

  private isCurrent(): boolean {
    return readJson<string>(this.stampFile) === this.userStamp();
  }
}
