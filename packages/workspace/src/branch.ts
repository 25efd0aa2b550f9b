import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import type { Commit, Snapshot } from "@roslin/protocol";
import { Folder, isSafePath } from "./folder.ts";
import type { GitOptions } from "./git.ts";
import { cherryPick } from "./merge.ts";
import { nulTerminated, toBytes, toText, withinAny } from "./paths.ts";
import { isAncestor, type Repository } from "./repository.ts";
import type { Change, Store } from "./store.ts";
import { submodulesAmong } from "./user-folder.ts";

/** The index is a temporary one, and holds what the snapshots do, whatever the user's checkout is like. */
const PLAIN_INDEX = ["fileMode=true", "symlinks=true", "sparseCheckout=false", "splitIndex=false", "safecrlf=false"];

/**
 * Writes commits into the user's repository, as `git add` and `git commit` would, but through an index and a work tree
 * of its own. The same calls always give the same commits, so a later delivery extends an earlier one.
 */
export class CommitWriter {
  tip = "";
  count = 0;
  /** The changes that no commit of this repository can hold, since they lie in a submodule. */
  readonly leftOut = new Map<string, Change>();
  private tree = "";
  private isInSubmodule = (_path: string) => false;
  private readonly scratch: string;
  private readonly options: GitOptions;

  constructor(
    private readonly store: Store,
    private readonly repository: Repository,
  ) {
    this.scratch = mkdtempSync(join(store.git.folder, "commits-"));
    const GIT_WORK_TREE = join(this.scratch, "files");
    mkdirSync(GIT_WORK_TREE);
    const env = { GIT_DIR: repository.gitDir, GIT_WORK_TREE, GIT_INDEX_FILE: join(this.scratch, "index") };
    this.options = { env, config: PLAIN_INDEX.map((setting) => `core.${setting}`) };
  }

  async startFrom(commit: string): Promise<void> {
    const { git } = this.repository;
    const [tree, folders] = await Promise.all([
      git.line(["rev-parse", `${commit}^{tree}`]),
      git.fields(["ls-tree", "-r", "-d", "-z", commit]),
      git.run(["read-tree", commit], this.options),
    ]);
    [this.tip, this.tree, this.isInSubmodule] = [commit, tree, withinAny(submodulesAmong(folders))];
  }

  /** Commits `change`, after those of `parts` that can be told apart from it. The others lend it their messages. */
  async write(change: Commit, parts: Commit[], atMs: number): Promise<void> {
    const { store } = this;
    const all = await store.changes(change.before, change.after);
    // A clone may have committed a file that is ignored, or that it has deleted since.
    const kept = new Set(all.map(({ path }) => path));
    const messages = [change.message];
    let state: Snapshot = change.before;
    for (const part of parts) {
      const { snapshot, conflicts } = await cherryPick(store, state, part);
      if (conflicts.length > 0) {
        messages.push(part.message);
        continue;
      }
      await this.stage((await store.changes(state, snapshot)).filter(({ path }) => kept.has(path)));
      await this.commit(part.message, atMs);
      state = snapshot;
    }
    const rest = state === change.before ? all : await store.changes(state, change.after);
    await this.stage(rest.filter(({ path }) => kept.has(path)));
    await this.commit(messages.join("\n\n"), atMs);
  }

  /** Commits whatever `snapshot` has and the tip lacks: the changes that the user had not committed. */
  async catchUp(snapshot: Snapshot, atMs: number): Promise<void> {
    await this.stageAll(snapshot);
    await this.commit("Add the uncommitted changes that the swarm started from", atMs);
  }

  /** Goes on from a newer commit of the user's. `merged` is their files with the work so far. */
  async moveOnto(commit: string, merged: Snapshot, atMs: number): Promise<void> {
    const earlier = this.tip;
    const isNew = !(await isAncestor(this.repository, commit, earlier));
    if (isNew) await this.startFrom(commit);
    if (!isNew || this.count === 0) return this.catchUp(merged, atMs);
    await this.stageAll(merged);
    await this.commit(`Merge commit '${commit.slice(0, 12)}'`, atMs, [earlier, commit]);
  }

  close(): void {
    rmSync(this.scratch, { recursive: true, force: true });
  }

  private async stageAll(snapshot: Snapshot): Promise<void> {
    const { git, prefix, commonDir } = this.repository;
    const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(commonDir, "objects")) };
    const changes = await this.store.diffTrees(`${this.tip}:${prefix}`, await this.store.fetch(snapshot), { env });
    // A snapshot lacks the files that a sparse checkout does.
    const isSparse = (await git.ask(["config", "--bool", "core.sparseCheckout"])) === "true";
    await this.stage(
      changes.filter(({ path, after }) => (after || !isSparse) && !this.isInSubmodule(toBytes(prefix) + path)),
    );
  }

  private async stage(changes: Change[]): Promise<void> {
    const { git, prefix } = this.repository;
    const files = new Folder(join(this.scratch, "files"));
    const [written, deleted]: [string[], string[]] = [[], []];
    for await (const [change, file] of this.store.contents(changes.filter(({ path }) => isSafePath(path)))) {
      const path = toBytes(prefix) + change.path;
      if (this.isInSubmodule(path)) {
        this.leftOut.set(change.path, change);
        continue;
      }
      if (file) files.write(path, file, true);
      else files.remove(path);
      (file ? written : deleted).push(path);
    }
    const update = (paths: string[], ...flags: string[]) =>
      paths.length > 0 &&
      git.run(["update-index", ...flags, "-z", "--stdin"], { ...this.options, input: nulTerminated(paths) });
    await update(deleted, "--force-remove");
    await update(written, "--add", "--replace");
  }

  private async commit(message: string, atMs: number, parents = [this.tip]): Promise<void> {
    const { git } = this.repository;
    const tree = await git.line(["write-tree"], this.options);
    if (tree === this.tree && parents.length === 1) return;
    const date = `@${Math.floor(atMs / 1000)} +0000`;
    this.tip = await git.line(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], {
      env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
      input: toBytes(`${message.replaceAll("\0", "").trim()}\n`),
    });
    this.tree = tree;
    this.count += 1;
  }
}

/** Throws unless git knows whose name to put on a commit. */
export async function requireIdentity({ git }: Repository): Promise<void> {
  if (await git.ask(["var", "GIT_COMMITTER_IDENT"])) return;
  const fix = 'Run: git config --global user.name "Your Name" && git config --global user.email you@example.org';
  throw new RoslinError("setup", `Git does not know your name, so it cannot make commits. ${fix}`);
}

export async function isBranchName({ git }: Repository, name: string): Promise<boolean> {
  return !/^-|^HEAD$/.test(name) && (await git.ask(["check-ref-format", `refs/heads/${name}`])) !== null;
}

/** Each branch's commit, and the worktree that has it checked out, if any. */
export async function branchesOf({ git }: Repository): Promise<Map<string, { commit: string; worktree: string }>> {
  const lines = await git.line([
    "for-each-ref",
    "--format=%(refname:strip=2) %(objectname) %(worktreepath)",
    "refs/heads",
  ]);
  const rows = toText(lines)
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(" "));
  return new Map(rows.map(([name = "", commit = "", ...path]) => [name, { commit, worktree: path.join(" ") }]));
}

/** Creates a branch, or moves it from `expected`. It fails if the branch is anywhere else. */
export async function setBranch({ git }: Repository, name: string, commit: string, expected = ""): Promise<void> {
  await git.run(["update-ref", "-m", "roslin", `refs/heads/${name}`, commit, expected]);
}
