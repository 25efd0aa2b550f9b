import { join } from "node:path";
import { Serial } from "@roslin/base";
import { NO_FILES, type Snapshot, type Workspace } from "@roslin/protocol";
import { readJson, replaceFile } from "@roslin/system";
import { Copy, type Store } from "@roslin/workspace";

interface Saved {
  snapshot: Snapshot;
  number: number;
}

/** The shared workspace of a swarm that has no folder on this machine. All of its clones work in this one copy. */
export class HostedCopy {
  private readonly queue = new Serial();
  private readonly copy: Copy;
  private readonly file: string;
  private readonly origin: Snapshot;
  private reported = 0;

  constructor(
    readonly folder: string,
    store: Store,
    { origin, excludes }: Workspace,
    runner: string,
    private readonly report: (saved: Saved) => Promise<unknown>,
  ) {
    const index = join(store.git.folder, `hosted-${encodeURIComponent(runner)}.index`);
    this.copy = new Copy(store, { folder, index, author: "swarm", excludes });
    this.origin = origin ?? NO_FILES;
    this.file = join(store.git.folder, "hosted.json");
  }

  ensureCreated(): Promise<void> {
    return this.queue.run(async () => {
      if (readJson<Saved>(this.file)) return;
      await this.copy.move(NO_FILES, this.origin);
      this.saveState({ snapshot: this.origin, number: 0 });
    });
  }

  /** Takes a snapshot, and resolves once the supervisor has been told of it. */
  save(): Promise<Snapshot> {
    return this.queue.run(async () => {
      const before = readJson<Saved>(this.file);
      if (!before) return this.origin;
      const snapshot = await this.copy.snapshot(before.snapshot);
      const saved = snapshot === before.snapshot ? before : { snapshot, number: before.number + 1 };
      if (saved !== before) this.saveState(saved);
      if (saved.number > this.reported) await this.report(saved);
      this.reported = saved.number;
      return snapshot;
    });
  }

  private saveState(saved: Saved): void {
    replaceFile(this.file, JSON.stringify({ ...saved, origin: this.origin }));
  }
}
