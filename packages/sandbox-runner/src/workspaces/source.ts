import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { Memo, Serial } from "@roslin/base";
import { NO_FILES, type Workspace } from "@roslin/protocol";
import { dropAfterReboot, type Env, type Home, realPathOf, removeTree, trashTree } from "@roslin/system";
import {
  type BlobStore,
  CopyGit,
  fetchHistory,
  findRepository,
  hasCommit,
  IndexScanner,
  isSha1,
  objectFolders,
  parentsOf,
  type Repository,
  requireMergeSupport,
  Store,
} from "@roslin/workspace";
import type { Mount } from "../kinds/kind.ts";
import { hasExposedGit } from "./git-records.ts";
import { GIT_FOLDER, gitMounts, mountPointFor, objectMounts, topFor } from "./mount-point.ts";

const LARGE_FILES = 2000;
const BORROWED = [join(GIT_FOLDER, "history"), join(GIT_FOLDER, "snapshots")] as const;

/** What all the copies of one swarm's workspace on this machine are made from. */
export class CopySource {
  readonly store: Store;
  /** The copies' path in a sandbox. */
  readonly path: string;
  private readonly memo = { support: new Memo<void>(), files: new Memo<string[]>(), history: new Memo<string[]>() };
  private readonly lowerQueue = new Serial();
  private readonly lowerUsers = new Set<string>();

  /** `userFolder` is the user's own folder, if it is on this machine and they have let the swarm read it. */
  constructor(
    private readonly workspace: Workspace,
    readonly userFolder: string | null,
    private readonly key: string,
    private readonly home: Home,
    private readonly blobs: BlobStore,
    private readonly env: Env,
  ) {
    this.store = new Store(home.storeOf(key), env, blobs);
    dropAfterReboot(join(home.storeOf(key), "lower.boot"), [join(home.storeOf(key), "lower")]);
    this.path = mountPointFor(userFolder === null ? workspace.path : realPathOf(userFolder));
  }

  get origin() {
    return this.workspace.origin ?? NO_FILES;
  }

  requireMergeSupport(): Promise<void> {
    return this.memo.support.get("", () => requireMergeSupport(this.store));
  }

  /** The paths of the files that were sent. */
  files(): Promise<string[]> {
    const { store, origin } = this;
    return this.memo.files.get("", async () =>
      store.git.fields(["ls-tree", "-r", "-z", "--name-only", await store.fetch(origin)]),
    );
  }

  /** The files that were sent, checked out once as the lower layer of every overlay, and a git index of them. */
  acquireLower(user: string): Promise<{ folder: string; index: string }> {
    const lower = join(this.store.git.folder, "lower");
    this.lowerUsers.add(user);
    return this.lowerQueue.run(async () => {
      if (!existsSync(lower)) {
        const draft = `${lower}-draft`;
        await removeTree(draft);
        mkdirSync(draft);
        await new IndexScanner(this.store, { folder: join(draft, "files"), index: join(draft, "index") }).checkOut(
          this.origin,
        );
        renameSync(draft, lower);
      }
      return { folder: join(lower, "files"), index: join(lower, "index") };
    });
  }

  /** The lower layer is deleted when no copy here needs it. A paused copy that needs it later has it made again. */
  releaseLower(user: string): Promise<void> {
    if (!this.lowerUsers.delete(user)) return Promise.resolve();
    return this.lowerQueue.run(async () => {
      if (this.lowerUsers.size === 0) this.trash(join(this.store.git.folder, "lower"));
    });
  }

  /** Whether so many files were sent that making, scanning or deleting a copy of them takes a while. */
  async isLarge(): Promise<boolean> {
    return (await this.files()).length >= LARGE_FILES;
  }

  trash(path: string): void {
    trashTree(this.home, path);
  }

  /** The `.git` of a copy, kept in `folder`. Null if the workspace came from no repository whose history is at hand. */
  async git(folder: string): Promise<CopyGit | null> {
    const { repository } = this.workspace;
    const [history] = await this.history();
    if (!repository?.commit || history === undefined) return null;
    return new CopyGit(this.store, { ...repository, commit: repository.commit }, history, folder);
  }

  /** The folders that a copy's `.git` borrows objects from, by the paths that its sandbox has for them. */
  async borrowed(hasMounts: boolean): Promise<string[]> {
    return hasMounts ? [...BORROWED] : [...(await this.history()).slice(0, 1), this.store.objects];
  }

  async gitMounts(git: CopyGit | null): Promise<Mount[]> {
    const prefix = this.workspace.repository?.prefix ?? "";
    const top = topFor(this.path, prefix);
    if (!git?.exists || top === null) return [];
    return [
      ...objectMounts(await this.history(), BORROWED[0]),
      ...objectMounts([this.store.objects], BORROWED[1]),
      ...gitMounts(git.private.folder, join(top, ".git"), "copy", prefix === "" ? false : undefined),
    ];
  }

  /** The folders of objects that hold the user's history: their own if they are here, or else what they sent. */
  private history(): Promise<string[]> {
    return this.memo.history.get("", async () => {
      const commit = this.workspace.repository?.commit;
      if (!commit || !isSha1(commit)) return [];
      const own = await this.usersRepository();
      if (own && (await hasCommit(own, commit))) return objectFolders(own);
      const sent = await fetchHistory(commit, this.blobs, join(this.store.git.folder, "history"), this.env);
      return sent === null ? [] : [sent];
    });
  }

  /** Null also if the clones of another swarm can write to it, since every folder that it names would be mounted. */
  private async usersRepository(): Promise<Repository | null> {
    if (this.userFolder === null) return null;
    const root = realPathOf(this.userFolder);
    const repository = await findRepository(root, this.env);
    return hasExposedGit(this.home, { key: this.key, root }, [root, ...parentsOf(root)]) ? null : repository;
  }
}
