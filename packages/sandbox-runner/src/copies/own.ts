import { basename, join } from "node:path";
import { RoslinError, Serial } from "@roslin/base";
import { type Conflict, type Merge, NO_FILES, type Snapshot, type Workspace } from "@roslin/protocol";
import { randomId, readJson, replaceFile } from "@roslin/system";
import { Copy, Folder, merge, requireMerging, type Store, toText, unresolved } from "@roslin/workspace";
import type { Locker } from "../locker.ts";

interface Tenancy {
  id: string;
  head: Snapshot;
}

/** One clone's isolated workspace on this machine. */
export class OwnCopy {
  private readonly turns = new Serial();
  private readonly file: string;
  private copy: Copy | null = null;

  constructor(
    private readonly locker: Locker,
    private readonly store: Store,
    private readonly workspace: Workspace,
  ) {
    this.file = join(locker.path, "copy.json");
  }

  get folder(): string {
    return join(this.locker.path, "copy");
  }

  get id(): string | null {
    return readJson<Tenancy>(this.file)?.id ?? null;
  }

  /** Until it is whole it has no id, so one that is cut short is made again. `prepare` runs before that. */
  make(snapshot: Snapshot, prepare: () => void): Promise<string> {
    return this.turns.run(async () => {
      await requireMerging(this.store);
      await this.locker.clear("copy.json", "copy");
      this.copy = null;
      await this.open().move(NO_FILES, snapshot);
      prepare();
      return this.keep({ id: randomId(6), head: snapshot }).id;
    });
  }

  /** A copy may be ahead of the journal, by a checkpoint that its clone died before recording. Then it stays so. */
  advance(snapshot: Snapshot): Promise<void> {
    return this.turns.run(async () => {
      const { id, head } = this.tenancy();
      if (await this.store.contains(head, snapshot)) return;
      await this.open().move(head, snapshot);
      this.keep({ id, head: snapshot });
    });
  }

  checkpoint(): Promise<Snapshot> {
    return this.turns.run(async () => {
      const { id, head } = this.tenancy();
      const snapshot = await this.open().snapshot(head);
      return snapshot === head ? head : this.keep({ id, head: snapshot }).head;
    });
  }

  async merge(others: Snapshot[], shared: () => Promise<string>): Promise<Merge> {
    const own = await this.checkpoint();
    const result: Merge = { own, merged: own, conflicts: [], theirs: null };
    for (const theirs of others) {
      const sides = { yours: result.merged, theirs, origin: this.workspace.origin ?? NO_FILES };
      const { snapshot, conflicts } = await merge(this.store, sides, this.locker.id.clone);
      result.merged = snapshot;
      if (conflicts.length === 0) continue;
      if (result.theirs === null) await this.locker.clear("shared/theirs");
      await this.layOut("theirs", NO_FILES, theirs, (path) => conflicts.includes(path));
      result.conflicts = [...new Set([...result.conflicts, ...conflicts])];
      result.theirs = `${await shared()}/theirs`;
    }
    return result;
  }

  async unresolved(conflict: Conflict, untouched: boolean): Promise<string[]> {
    return unresolved(this.store, conflict, await this.checkpoint(), untouched);
  }

  async exhibit(name: string, snapshot: Snapshot, shared: string): Promise<string | null> {
    const folder = `unmerged/${basename(name)}`;
    await this.locker.clear(`shared/${folder}`);
    const base = await this.store.baseOf(this.tenancy().head, snapshot);
    return (await this.layOut(folder, base, snapshot, () => true)) ? `${shared}/${folder}` : null;
  }

  /** Writes changed files where the sandbox can read them, and says whether there were any. */
  private async layOut(name: string, from: Snapshot, to: Snapshot, isWanted: (path: string) => boolean) {
    const changes = (await this.store.changes(from, to)).filter(({ path, after }) => after && isWanted(toText(path)));
    const folder = new Folder(this.locker.folder("shared", name));
    for await (const [{ path }, file] of this.store.contents(changes)) if (file) folder.write(path, file, true);
    return changes.length > 0;
  }

  private open(): Copy {
    const { locker, folder } = this;
    this.copy ??= new Copy(this.store, {
      folder,
      index: join(locker.path, "copy.index"),
      author: locker.id.clone,
      excludes: this.workspace.excludes,
    });
    return this.copy;
  }

  private tenancy(): Tenancy {
    const tenancy = readJson<Tenancy>(this.file);
    if (!tenancy) throw new RoslinError("fenced", "This clone's workspace is no longer here.");
    return tenancy;
  }

  private keep(tenancy: Tenancy): Tenancy {
    replaceFile(this.file, JSON.stringify(tenancy));
    return tenancy;
  }
}
