import { basename, join } from "node:path";
import { RoslinError, Serial } from "@roslin/base";
import { type Conflict, type Merge, NO_FILES, type Snapshot, type Workspace } from "@roslin/protocol";
import { randomId, readJson, replaceFile } from "@roslin/system";
import { Copy, Folder, merge, requireMergeSupport, type Store, toText, unresolved } from "@roslin/workspace";
import type { CloneDirectory } from "../directory.ts";

interface CopyState {
  id: string;
  head: Snapshot;
}

/** One clone's isolated workspace on this machine. */
export class IsolatedCopy {
  private readonly queue = new Serial();
  private readonly file: string;
  private copy: Copy | null = null;

  constructor(
    private readonly directory: CloneDirectory,
    private readonly store: Store,
    private readonly workspace: Workspace,
  ) {
    this.file = join(directory.path, "copy.json");
  }

  get folder(): string {
    return join(this.directory.path, "copy");
  }

  get id(): string | null {
    return readJson<CopyState>(this.file)?.id ?? null;
  }

  /** The copy gets its id last, after `prepare` has run, so one that was interrupted is created again. */
  create(snapshot: Snapshot, prepare: () => void): Promise<string> {
    return this.queue.run(async () => {
      await requireMergeSupport(this.store);
      await this.directory.clear("copy.json", "copy");
      this.copy = null;
      await this.open().move(NO_FILES, snapshot);
      prepare();
      return this.saveState({ id: randomId(6), head: snapshot }).id;
    });
  }

  /** A copy is ahead of the journal if its clone died before recording a checkpoint. Such a copy is left as it is. */
  advance(snapshot: Snapshot): Promise<void> {
    return this.queue.run(async () => {
      const { id, head } = this.state();
      if (await this.store.contains(head, snapshot)) return;
      await this.open().move(head, snapshot);
      this.saveState({ id, head: snapshot });
    });
  }

  checkpoint(): Promise<Snapshot> {
    return this.queue.run(async () => {
      const { id, head } = this.state();
      const snapshot = await this.open().snapshot(head);
      return snapshot === head ? head : this.saveState({ id, head: snapshot }).head;
    });
  }

  async merge(others: Snapshot[], shared: () => Promise<string>): Promise<Merge> {
    const own = await this.checkpoint();
    const result: Merge = { own, merged: own, conflicts: [], theirs: null };
    for (const theirs of others) {
      const sides = { yours: result.merged, theirs, origin: this.workspace.origin ?? NO_FILES };
      const { snapshot, conflicts } = await merge(this.store, sides, this.directory.id.clone);
      result.merged = snapshot;
      if (conflicts.length === 0) continue;
      if (result.theirs === null) await this.directory.clear("shared/theirs");
      await this.writeShared("theirs", NO_FILES, theirs, (path) => conflicts.includes(path));
      result.conflicts = [...new Set([...result.conflicts, ...conflicts])];
      result.theirs = `${await shared()}/theirs`;
    }
    return result;
  }

  async unresolved(conflict: Conflict, untouched: boolean): Promise<string[]> {
    return unresolved(this.store, conflict, await this.checkpoint(), untouched);
  }

  async exportChanges(name: string, snapshot: Snapshot, shared: string): Promise<string | null> {
    const folder = `unmerged/${basename(name)}`;
    await this.directory.clear(`shared/${folder}`);
    const base = await this.store.baseOf(this.state().head, snapshot);
    return (await this.writeShared(folder, base, snapshot, () => true)) ? `${shared}/${folder}` : null;
  }

  /** Writes changed files where the sandbox can read them, and says whether there were any. */
  private async writeShared(name: string, from: Snapshot, to: Snapshot, isWanted: (path: string) => boolean) {
    const changes = (await this.store.changes(from, to)).filter(({ path, after }) => after && isWanted(toText(path)));
    const folder = new Folder(this.directory.folder("shared", name));
    for await (const [{ path }, file] of this.store.contents(changes)) if (file) folder.write(path, file, true);
    return changes.length > 0;
  }

  private open(): Copy {
    const { directory, folder } = this;
    this.copy ??= new Copy(this.store, {
      folder,
      index: join(directory.path, "copy.index"),
      author: directory.id.clone,
      excludes: this.workspace.excludes,
    });
    return this.copy;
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
