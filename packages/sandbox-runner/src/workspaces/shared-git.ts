import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { listNames, messageOf } from "@roslin/base";
import { type Env, type Home, identify, isAlive, isWithin } from "@roslin/system";
import {
  disarm,
  Folder,
  findGitEntries,
  findRepository,
  Git,
  GitMirror,
  isDotGit,
  obeyedPaths,
  objectFolders,
  parentsOf,
  type Repository,
  stampOf,
  toText,
  waysOut,
} from "@roslin/workspace";
import type { Mount } from "../kinds/kind.ts";
import {
  type GitRecord,
  hasExposedGit,
  isCoveredByAll,
  mirrorsOf,
  othersIn,
  readRecord,
  type SharedFolder,
  writeRecord,
} from "./git-records.ts";
import { GIT_FOLDER, gitMounts, mountPointFor, objectMounts, topFor } from "./mount-point.ts";

/** Further repositories in one workspace are read-only. */
const MAX_MIRRORS = 200;

export interface GitView {
  mounts: Mount[];
  readOnly: string[];
  hasGit: boolean;
  warnings: string[];
}

/**
 * Keeps the clones of a shared workspace from harming the user's git. They get a mirror of each of the user's
 * repositories, and a repository that they make is disarmed. It serves one caller at a time.
 */
export class SharedGit {
  /** Where it keeps its own files. */
  private readonly folder: string;
  private readonly files: Folder;
  private mirrors: GitMirror[] = [];

  constructor(
    private readonly workspace: SharedFolder,
    private readonly home: Home,
    private readonly env: Env,
  ) {
    this.folder = mirrorsOf(home, workspace.key);
    this.files = new Folder(workspace.root, () => true);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
  }

  /** No other swarm may be opening the same folder. */
  async open(): Promise<GitView> {
    const { root, hidden } = this.workspace;
    const path = mountPointFor(root);
    const warnings = await this.closeAfterCrashes();
    const found = await findGitEntries(root, isDotGit, hidden);
    const covered = this.cover(found);

    const view: GitView = { mounts: [], readOnly: [], hasGit: false, warnings };
    const above = found.includes(".git") ? null : await this.usersRepositoryAbove();
    const top = above && topFor(path, above.prefix);
    if (above && top) await this.mirror(above, join(top, ".git"), view);
    for (const entry of covered.map(toText)) {
      const parent = join(root, dirname(entry));
      const repository = this.mirrors.length < MAX_MIRRORS ? await findRepository(parent, this.env) : null;
      if (repository?.top === parent) await this.mirror(repository, join(path, entry), view, join(root, entry));
      else view.readOnly.push(join(root, entry));
    }
    return { ...view, hasGit: top !== null || found.includes(".git") };
  }

  /** Returns what the clone that ran last should know. */
  async sync(): Promise<string[]> {
    const notices: string[] = [];
    for (const mirror of this.mirrors) notices.push(...(await mirror.sync().catch(explain)));
    const { covered, exposed } = this.read();
    return [
      ...notices,
      ...(await this.disarmAll([".git", ...Object.keys(exposed)].filter((entry) => !covered.includes(entry)))),
    ];
  }

  /** Searches the whole workspace for new repositories, which is too slow to do after every command. */
  async sweep(): Promise<string[]> {
    const covered = new Set(this.read().covered);
    const found = await findGitEntries(this.workspace.root, (entry) => covered.has(entry), this.workspace.hidden);
    return this.disarmAll(found.filter((entry) => !covered.has(entry)));
  }

  /** Call this when no sandbox runs. Returns what it had to do, in words. */
  async close(): Promise<string[]> {
    const notices = await this.sync();
    for (const mirror of this.mirrors.splice(0)) await mirror.giveStashes();
    notices.push(...(await this.sweep()));
    this.write({ ...this.read(), use: null });
    return notices;
  }

  /** A repository that has appeared since a swarm crashed here must not be taken for the user's until it is disarmed. */
  private async closeAfterCrashes(): Promise<string[]> {
    const { home, workspace, env } = this;
    const notices = this.read().use ? await this.close() : [];
    for (const { folder, runner } of othersIn(home, workspace)) {
      if (!runner || !isAlive(runner)) notices.push(...(await new SharedGit(folder, home, env).close()));
    }
    return notices;
  }

  /**
   * Records which of the `found` repositories are the user's, and returns those. Swarms that run at once have to agree:
   * a mirror runs git outside any sandbox, and mounts all that its repository names, so no clone may write to that.
   */
  private cover(found: string[]): string[] {
    const { workspace } = this;
    const [before, others] = [this.read(), othersIn(this.home, workspace)];
    const isUsers = (entry: string) =>
      isDotGit(entry) &&
      this.files.stat(entry)?.isSymbolicLink() === false &&
      (isCoveredByAll(others, join(workspace.root, toText(entry))) ?? before.exposed[entry] !== this.stampOf(entry));
    const covered = found.filter(isUsers);
    const exposed = found.filter((entry) => !covered.includes(entry)).map((entry) => [entry, this.stampOf(entry)]);
    const use = { folder: workspace, runner: identify(process.pid) };
    this.write({ covered, exposed: Object.fromEntries(exposed), use });
    return covered;
  }

  /** Null also if a `.git` above the folder is one that the clones of another swarm can write to. */
  private async usersRepositoryAbove(): Promise<Repository | null> {
    const { root } = this.workspace;
    const repository = await findRepository(root, this.env);
    return hasExposedGit(this.home, this.workspace, parentsOf(root)) ? null : repository;
  }

  private async mirror(repository: Repository, target: string, view: GitView, real?: string): Promise<void> {
    const { root, key } = this.workspace;
    const id = createHash("sha256").update(repository.gitDir).digest("hex").slice(0, 12);
    const borrowed = join(GIT_FOLDER, `${id}-objects`);
    const mirror = new GitMirror(repository, join(this.folder, id), borrowed, key.slice(0, 8));
    const [objects, obeyed] = await Promise.all([objectFolders(repository), obeyedPaths(repository), mirror.open()]);
    this.mirrors.push(mirror);
    const isFile = real === undefined ? undefined : this.files.stat(real.slice(root.length + 1))?.isFile();
    view.mounts.push(...objectMounts(objects, borrowed), ...gitMounts(mirror.private.folder, target, id, isFile));
    // A clone must not be able to make the folder of hooks either.
    if (obeyed.hooks && isWithin(obeyed.hooks, root)) mkdirSync(obeyed.hooks, { recursive: true });
    const paths = [obeyed.hooks ?? [], obeyed.settings, repository.gitDir, repository.commonDir].flat();
    view.readOnly.push(
      ...paths.filter((each) => isWithin(each, root) && !each.slice(root.length).split("/").includes(".git")),
    );
  }

  private async disarmAll(entries: string[]): Promise<string[]> {
    const saved = this.read();
    const changed = [...new Set(entries)].filter(
      // A `.git` file names a path, which can come to lead elsewhere while the file stays as it is.
      (entry) =>
        this.files.stat(entry) && (this.files.stat(entry)?.isFile() || saved.exposed[entry] !== this.stampOf(entry)),
    );
    if (changed.length === 0) return [];
    const git = Git.own(join(this.folder, "scratch"), this.env);
    const aside: string[] = [];
    for (const entry of changed) {
      aside.push(...(await disarm(this.workspace.root, entry, git, GIT_FOLDER)));
      saved.exposed[entry] = this.stampOf(entry);
    }
    this.write(saved);
    const why = "The user's git must not run a hook or obey a setting that was made in a sandbox";
    return aside.length === 0 ? [] : [`${why}, so ".untrusted" is added to the names of: ${listNames(aside)}.`];
  }

  private stampOf(entry: string): string {
    const hooks = this.files.list(`${entry}/hooks`).map(({ name }) => `hooks/${name}`);
    const stat = this.files.stat(entry);
    const own = ["config", "commondir", "hooks", ...hooks].map((part) => `${entry}/${part}`);
    const parts = [...own, ...waysOut(this.files, entry, GIT_FOLDER)].map((part) => this.files.stat(part));
    return createHash("sha256")
      .update((stat?.isDirectory() ? parts : [stat]).map(stampOf).join(" "))
      .digest("hex");
  }

  private read(): GitRecord {
    return readRecord(this.home, this.workspace.key);
  }

  private write(record: GitRecord): void {
    writeRecord(this.home, this.workspace.key, record);
  }
}

function explain(error: unknown): string[] {
  return [`The sandbox's git could not be brought in step with the user's: ${messageOf(error)}`];
}
