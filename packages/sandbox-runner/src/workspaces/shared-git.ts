import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { listNames, messageOf } from "@roslin/base";
import { type Env, isWithin, readJson, replaceFile } from "@roslin/system";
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
  type Repository,
  stampOf,
  toText,
  waysOut,
} from "@roslin/workspace";
import type { Mount } from "../kinds/kind.ts";
import { GIT_FOLDER, gitMounts, objectMounts, topFor } from "./mount-point.ts";

/** Further repositories in one workspace are read-only. */
const MAX_MIRRORS = 200;

interface Saved {
  /** The user's `.git` folders and files, which the sandboxes never see. */
  covered: string[];
  /** The other repositories, such as those that clones have made, each with the timestamps of its settings and hooks. */
  exposed: Record<string, string>;
  /** Sandboxes may have run since the workspace was last searched. */
  isOpen: boolean;
}

export interface GitView {
  mounts: Mount[];
  readOnly: string[];
  hasGit: boolean;
}

/**
 * Keeps the clones of a shared workspace from harming the user's git. They get a mirror of each of the user's
 * repositories, and a repository that they make is disarmed. It serves one caller at a time.
 */
export class SharedGit {
  private readonly file: string;
  private readonly files: Folder;
  private mirrors: GitMirror[] = [];

  /** `path` is the workspace's path in a sandbox, and `folder` is where this keeps its files. */
  constructor(
    private readonly workspace: { root: string; path: string; hidden: string[]; name: string },
    private readonly folder: string,
    private readonly env: Env,
  ) {
    mkdirSync(folder, { recursive: true });
    this.file = join(folder, "repositories.json");
    this.files = new Folder(workspace.root, () => true);
  }

  async open(): Promise<GitView> {
    const { root, path } = this.workspace;
    // After a crash, what has appeared since must not be taken for the user's.
    if (this.read().isOpen) await this.close();
    const before = this.read();
    const found = await findGitEntries(root, isDotGit, this.workspace.hidden);
    const isUsers = (entry: string) =>
      isDotGit(entry) && !this.files.stat(entry)?.isSymbolicLink() && before.exposed[entry] !== this.stampOf(entry);
    const covered = found.filter(isUsers);
    const exposed = found.filter((entry) => !isUsers(entry)).map((entry) => [entry, this.stampOf(entry)]);
    this.write({ covered, exposed: Object.fromEntries(exposed), isOpen: true });

    const view: GitView = { mounts: [], readOnly: [], hasGit: false };
    const above = found.includes(".git") ? null : await findRepository(root, this.env);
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

  /** Call this when no sandbox runs. */
  async close(): Promise<void> {
    await this.sync();
    for (const mirror of this.mirrors.splice(0)) await mirror.giveStashes();
    await this.sweep();
    this.write({ ...this.read(), isOpen: false });
  }

  private async mirror(repository: Repository, target: string, view: GitView, real?: string): Promise<void> {
    const { root, name } = this.workspace;
    const id = createHash("sha256").update(repository.gitDir).digest("hex").slice(0, 12);
    const borrowed = join(GIT_FOLDER, `${id}-objects`);
    const mirror = new GitMirror(repository, join(this.folder, id), borrowed, name);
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

  private read(): Saved {
    return readJson<Saved>(this.file) ?? { covered: [], exposed: {}, isOpen: false };
  }

  private write(saved: Saved): void {
    replaceFile(this.file, JSON.stringify(saved));
  }
}

function explain(error: unknown): string[] {
  return [`The sandbox's git could not be brought in step with the user's: ${messageOf(error)}`];
}
