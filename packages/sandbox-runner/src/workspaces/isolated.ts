import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { listNames, RoslinError, Serial } from "@roslin/base";
import {
  type Conflict,
  isContainer,
  isolates,
  type Merge,
  NO_FILES,
  type SandboxConfig,
  type SandboxKindName,
  type Snapshot,
  type Span,
  toChangedFiles,
} from "@roslin/protocol";
import { bootId, type Env, type Home, randomId, readJson, replaceFile } from "@roslin/system";
import { type Copy, diffExcerpt, diffStat, Folder, MANIFEST, merge, toText, unresolved } from "@roslin/workspace";
import type { CloneDirectory } from "../directory.ts";
import { INSIDE } from "../kinds/kind.ts";
import { CopyFolder, excludesOf, type Layout } from "./copy-folder.ts";
import type { Disk } from "./disk.ts";
import { addOutputs, saveOutputs } from "./outputs.ts";
import type { CopySource } from "./source.ts";
import type { Attached, SandboxWorkspace } from "./workspace.ts";

interface CopyState {
  id: string;
  /** Set while it may have files that are not on disk: the boot of the machine in which they were written. */
  boot?: string;
  head: Snapshot;
  layout?: Layout;
  /** The snapshot that has been put in the copy for a trial, and has to be taken out before anything else is done. */
  trial?: Snapshot;
}

interface Dependencies {
  home: Home;
  env: Env;
  disk: Disk;
  canOverlay(): Promise<boolean>;
}

/** One clone's isolated workspace on this machine. */
export class IsolatedCopy implements SandboxWorkspace {
  private readonly queue = new Serial();
  private readonly file: string;
  private readonly folder: CopyFolder;

  constructor(
    private readonly directory: CloneDirectory,
    private readonly source: CopySource,
    private readonly config: SandboxConfig,
    private readonly deps: Dependencies,
  ) {
    this.file = join(directory.path, "copy.json");
    this.folder = new CopyFolder(directory, source, config.workspace, deps.env);
  }

  /** A copy that was in use when the machine last went down may be damaged, so it counts as none. */
  get id(): string | null {
    const state = readJson<CopyState>(this.file);
    return state && (state.boot ?? bootId()) === bootId() ? state.id : null;
  }

  get isOverlay(): boolean {
    return readJson<CopyState>(this.file)?.layout?.isOverlay ?? false;
  }

  /** The copy gets its id last, after `prepare` has run, so one that was interrupted is created again. */
  create(snapshot: Snapshot, kind: SandboxKindName, prepare: () => void): Promise<string> {
    const { source, config, directory } = this;
    return this.queue.run(async () => {
      await source.requireMergeSupport();
      await directory.clear("copy.json", "git.json", "git");
      const layout = await this.folder.build(snapshot, {
        canOverlay: isolates(kind) && !isContainer(kind) && (await this.deps.canOverlay()),
        mayBeOverlay: !config.needsPlainCopy,
        isAtOwnPath: isolates(kind) && (source.path !== INSIDE.workspace || source.userFolder === source.path),
      });
      const git = await this.git();
      await git?.create(
        snapshot,
        this.folder.index,
        await source.borrowed(isolates(kind)),
        excludesOf(config.workspace),
      );
      if (git && !isolates(kind))
        writeFileSync(join(directory.path, "copy", ".git"), `gitdir: ${git.private.folder}\n`);
      prepare();
      return this.saveState({ id: randomId(6), boot: bootId(), head: snapshot, layout }).id;
    });
  }

  /** It does not wait for the queue, because a trial that holds the queue may have to start the sandbox. */
  async attach(kind: SandboxKindName): Promise<Attached> {
    const { folder, source } = this;
    const { layout } = this.state();
    if (folder.isStale(await folder.open(layout), layout)) await folder.close();
    const [opened, git] = await Promise.all([folder.open(layout), this.git()]);
    const mounts = isolates(kind) ? await source.gitMounts(git) : [];
    return {
      folder: folder.path,
      files: opened.copy.files,
      path: source.path,
      mounts,
      launcher: opened.namespace?.launcher,
      isStale: () => folder.isStale(opened, layout),
      hasGit: isolates(kind) ? mounts.length > 0 : (git?.exists ?? false),
    };
  }

  detach(): Promise<void> {
    return this.queue.run(() => this.folder.close());
  }

  /** Lets the copy outlast a restart of the machine, with its ignored files and commits. Nothing may be using it. */
  hibernate(): Promise<void> {
    return this.queue.run(async () => {
      if (this.id === null) return;
      await this.deps.disk.flush();
      this.saveState({ ...this.state(), boot: undefined });
    });
  }

  delete(): Promise<void> {
    return this.queue.run(async () => {
      await this.directory.clear("copy.json", "git.json", "git");
      await this.folder.delete();
    });
  }

  /** Resolves when what has been asked of it so far is done. */
  async settled(): Promise<void> {
    await this.queue.run(() => {});
  }

  /** A copy is ahead of the journal if its clone died before recording a checkpoint. Such a copy is left as it is. */
  advance(snapshot: Snapshot): Promise<void> {
    return this.use(async (copy, state) => {
      if (await this.source.store.contains(state.head, snapshot)) return;
      await copy.move(state.head, snapshot);
      this.saveState({ ...state, head: snapshot });
    });
  }

  /** First it takes back any change to a path that `isProtected`. */
  checkpoint(isProtected: ((path: string) => boolean) | null): Promise<{ snapshot: Snapshot; restored: string[] }> {
    return this.use(async (copy, state) => {
      const restored = isProtected ? await copy.restore(state.head, (path) => isProtected(toText(path))) : [];
      const snapshot = await copy.snapshot(state.head);
      if (snapshot !== state.head) this.saveState({ ...state, head: snapshot });
      return { snapshot, restored: restored.slice(0, 100).map(toText) };
    });
  }

  /** Runs `work` while the copy holds `snapshot`, and then gives it back the files of its last checkpoint. */
  tryOut<T>(snapshot: Snapshot, work: () => Promise<T>): Promise<T> {
    return this.use(async (copy, state) => {
      this.saveState({ ...state, trial: snapshot });
      await copy.move(state.head, snapshot);
      return work().finally(() => this.endTrial());
    });
  }

  /** No sandbox may be running in it. */
  flatten(): Promise<void> {
    return this.use(async (_copy, state) => {
      if (!state.layout?.isOverlay) return;
      this.saveState({ ...state, layout: await this.folder.flatten(state.layout) });
      await this.directory.clear("layers/files");
    });
  }

  /** With a `shared` folder, the other side's versions of any conflicts are written there. */
  async merge(own: Snapshot, others: Snapshot[], shared: (() => Promise<string>) | null): Promise<Merge> {
    const { store, origin } = this.source;
    const result: Merge = { own, merged: own, conflicts: [], theirs: null };
    for (const theirs of others) {
      const { snapshot, conflicts } = await merge(
        store,
        { yours: result.merged, theirs, origin },
        this.directory.id.clone,
      );
      result.merged = snapshot;
      result.conflicts = [...new Set([...result.conflicts, ...conflicts])];
      if (conflicts.length === 0 || !shared) continue;
      if (result.theirs === null) await this.directory.clear("shared/theirs");
      await this.writeShared("theirs", NO_FILES, theirs, (path) => conflicts.includes(path));
      result.theirs = `${await shared()}/theirs`;
    }
    return result;
  }

  async compare({ merged, own, onto }: { merged: Snapshot; own: Snapshot; onto: Snapshot | null }) {
    const { store } = this.source;
    const [[tree = "", ownTree, ontoTree], changes] = await Promise.all([
      store.treesOf(merged, own, onto ?? NO_FILES),
      merged === own ? [] : store.changes(own, merged),
    ]);
    const needsSetup = changes.some(({ path }) => MANIFEST.test(path));
    const changed = listNames(
      changes.map(({ path }) => toText(path)),
      30,
    );
    return { tree, isOwn: tree === ownTree, isOnto: onto !== null && tree === ontoTree, needsSetup, changed };
  }

  collect(own: Snapshot, { before, after }: Span) {
    const { key, clone } = this.directory.id;
    return this.use(async (copy, { head }) => {
      const [commits = [], outputs, changes] = await Promise.all([
        this.git().then((git) => git?.commits(own)),
        saveOutputs(this.source.store, copy, head, join(this.deps.home.resultsOf(key), "oversize", clone)),
        before === after ? [] : this.source.store.changes(before, after),
      ]);
      return { commits, ...outputs, files: toChangedFiles(changes.map(({ path }) => toText(path)).sort()) };
    });
  }

  async describeWork({ own, head, maxChars }: { own: Snapshot; head: Snapshot; maxChars: number }) {
    const { store } = this.source;
    const span = { before: await store.baseOf(own, head), after: own };
    const [files, patch] = await Promise.all([diffStat(store, span), diffExcerpt(store, span, maxChars)]);
    return { files, ...patch };
  }

  addOutputs(snapshot: Snapshot): Promise<void> {
    return this.use((copy) => addOutputs(this.source.store, copy, snapshot));
  }

  unresolved(conflict: Conflict, untouched: boolean): Promise<string[]> {
    return unresolved(this.source.store, conflict, this.state().head, untouched);
  }

  async exportChanges(name: string, snapshot: Snapshot, shared: string): Promise<string | null> {
    const folder = `unmerged/${basename(name)}`;
    await this.directory.clear(`shared/${folder}`);
    const base = await this.source.store.baseOf(this.state().head, snapshot);
    return (await this.writeShared(folder, base, snapshot, () => true)) ? `${shared}/${folder}` : null;
  }

  /** Writes changed files where the sandbox can read them, and says whether there were any. */
  private async writeShared(name: string, from: Snapshot, to: Snapshot, isWanted: (path: string) => boolean) {
    const { store } = this.source;
    const changes = (await store.changes(from, to)).filter(({ path, after }) => after && isWanted(toText(path)));
    const folder = new Folder(this.directory.folder("shared", name));
    for await (const [{ path }, file] of store.contents(changes)) if (file) folder.write(path, file, true);
    return changes.length > 0;
  }

  /** Runs `work` on the copy with the clone's own files in it, even if the last runner died during a trial. */
  private use<T>(work: (copy: Copy, state: CopyState) => Promise<T>): Promise<T> {
    return this.queue.run(async () => {
      await this.wake();
      await this.endTrial();
      const state = this.state();
      return work((await this.folder.open(state.layout)).copy, state);
    });
  }

  private async wake(): Promise<void> {
    const state = this.state();
    if (state.boot !== undefined) return;
    // Its index and its `.git` borrow these objects, and the store drops them when the machine restarts.
    await this.source.store.fetch(state.head);
    this.saveState({ ...state, boot: bootId() });
  }

  private async endTrial(): Promise<void> {
    const { trial, ...state } = this.state();
    if (trial === undefined) return;
    const { copy } = await this.folder.open(state.layout);
    await copy.move(trial, state.head);
    await copy.restore(state.head);
    this.saveState(state);
  }

  private git() {
    return this.source.git(join(this.directory.path, "git"));
  }

  private state(): CopyState {
    const state = readJson<CopyState>(this.file);
    if (!state) throw new RoslinError("fenced", "This clone's workspace is no longer here.");
    return state;
  }

  private saveState(state: CopyState): CopyState {
    replaceFile(this.file, JSON.stringify(state));
    return state;
  }
}
