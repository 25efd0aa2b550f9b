import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Commit, NO_FILES, type Snapshot, type SourceRepository } from "@roslin/protocol";
import { readJson, replaceFile } from "@roslin/system";
import { type GitOptions, VERBATIM } from "../git.ts";
import { toBytes, toText } from "../paths.ts";
import type { Store } from "../store.ts";
import { PrivateGit, skipFilesOutside } from "./private-git.ts";

const START_MESSAGE = "Changes that were made before this copy";
/** A clone's newest commits are kept apart. Any before those become part of the first. */
const MAX_COMMITS = 200;

/** The `.git` of an isolated copy: the user's history, and on top of it the files that the copy began with. */
export class CopyGit {
  readonly private: PrivateGit;
  private readonly startFile: string;
  private readonly options: GitOptions;

  /** `history` is the folder of the user's objects on this machine. */
  constructor(
    private readonly store: Store,
    private readonly source: SourceRepository & { commit: string },
    history: string,
    folder: string,
  ) {
    this.private = new PrivateGit(folder);
    this.startFile = `${folder}.json`;
    this.options = { env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(history) } };
  }

  get exists(): boolean {
    return existsSync(this.startFile);
  }

  /**
   * `index` is one that has the timestamps of the copy's files, if there is one. `borrowed` are the paths, in the
   * sandbox, of the user's objects and the store's.
   */
  async create(
    snapshot: Snapshot,
    index: { file: string; snapshot: Snapshot } | null,
    borrowed: string[],
    excludes: string[],
  ): Promise<void> {
    const { git } = this.store;
    const { prefix, branch, settings, shallow } = this.source;
    const start = await this.startingCommit(snapshot);
    this.private.initialize(settings, borrowed);
    const ref = toBytes(`refs/heads/${branch}`);
    this.private.write("packed-refs", branch === null ? "" : `${start} ${ref}\n`);
    this.private.write("HEAD", branch === null ? `${start}\n` : `ref: ${ref}\n`);
    this.private.write("info/attributes", `${VERBATIM}\n`);
    const anchored = excludes.map((pattern) => pattern.replace(/^(!?)\//, (_, not) => `${not}/${prefix}`));
    this.private.write("info/exclude", toBytes(anchored.map((pattern) => `${pattern}\n`).join("")));
    if (shallow.length > 0) this.private.write("shallow", `${shallow.join("\n")}\n`);

    const draft = `${this.private.folder}.index`;
    const empty = join(git.folder, "no-files");
    mkdirSync(empty, { recursive: true });
    for (const file of [draft, `${draft}.lock`]) rmSync(file, { force: true });
    if (index) copyFileSync(index.file, draft);
    const options = { env: { ...this.options.env, GIT_INDEX_FILE: draft, GIT_WORK_TREE: empty } };
    if (prefix !== "" || index?.snapshot !== snapshot) await git.run(["read-tree", "-i", "--reset", start], options);
    await skipFilesOutside(git, prefix, options);
    renameSync(draft, join(this.private.folder, "index"));
    replaceFile(this.startFile, JSON.stringify(start));
  }

  /** The commits that the clone has made, oldest first, as snapshots that descend from `own`. */
  async commits(own: Snapshot): Promise<Commit[]> {
    const { store, source } = this;
    const [start, head] = [readJson<string>(this.startFile), this.private.head()];
    if (start === null || head === null || head === start) return [];
    await this.private.giveObjects(store.git, store.objects);
    const log = ["log", "--first-parent", "--reverse", `-${MAX_COMMITS}`, "-z", "--format=%H%n%B", head, `^${start}`];
    const shallowFile = { GIT_SHALLOW_FILE: `${this.private.folder}.shallow` };
    replaceFile(shallowFile.GIT_SHALLOW_FILE, source.shallow.map((oid) => `${oid}\n`).join(""));
    const entries = await store.git.fields(log, { env: { ...this.options.env, ...shallowFile } }).catch(() => []);
    const commits: Commit[] = [];
    for (const entry of entries) {
      const commit = entry.slice(0, entry.indexOf("\n"));
      // The first is taken against the files that the copy began with, even if the clone has rewritten that history.
      const before = commits.at(-1)?.after ?? (await this.filesOf(start, own));
      const after = await this.filesOf(commit, own);
      if (before === null || after === null) return [];
      commits.push({ before, after, message: toText(entry.slice(entry.indexOf("\n") + 1)).trim() });
    }
    return commits;
  }

  /** Null if the clone has made a commit that lacks objects. */
  private async filesOf(commit: string, own: Snapshot): Promise<Snapshot | null> {
    const { store } = this;
    const tree = await store.git.ask(["rev-parse", `${commit}:${this.source.prefix}`], this.options);
    const isWhole = tree !== null && (await store.git.ask(["rev-list", "--objects", "--quiet", tree])) !== null;
    return isWhole ? store.commit(tree, [own], "commit") : null;
  }

  private async startingCommit(snapshot: Snapshot): Promise<string> {
    const { store, source, options } = this;
    const [files = ""] = await store.treesOf(snapshot);
    const committed = await store.resolve(`${source.commit}:${source.prefix}`, options).catch(() => null);
    if (committed === files || (committed === null && snapshot === NO_FILES)) return source.commit;
    const path = toBytes(source.prefix.slice(0, -1)).replace(/["\\]/g, "\\$&");
    const script = [
      "commit refs/new\nmark :1",
      `committer Roslin <> ${Math.floor(Date.now() / 1000)} +0000`,
      `data ${START_MESSAGE.length}\n${START_MESSAGE}`,
      `from ${source.commit}\nM 040000 ${files} "${path}"\n`,
      "get-mark :1\nreset refs/new\n",
    ];
    return store.git.line(["fast-import", "--quiet"], { ...options, input: script.join("\n") });
  }
}
