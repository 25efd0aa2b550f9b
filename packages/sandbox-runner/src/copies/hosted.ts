import { join } from "node:path";
import { Serial } from "@roslin/base";
import { NO_FILES, type Snapshot, type Workspace } from "@roslin/protocol";
import { readJson, replaceFile } from "@roslin/system";
import { Copy, type Store } from "@roslin/workspace";

interface Saved {
  snapshot: Snapshot;
  number: number;
}

/** The shared workspace of a swarm whose own folder is on another machine, or that has none. */
export class HostedCopy {
  private readonly turns = new Serial();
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

  furnish(): Promise<void> {
    return this.turns.run(async () => {
      if (readJson<Saved>(this.file)) return;
      await this.copy.move(NO_FILES, this.origin);
      this.keep({ snapshot: this.origin, number: 0 });
    });
  }

  /** Resolves when the supervisor knows of the files as they are now. */
  save(): Promise<Snapshot> {
    return this.turns.run(async () => {
      const before = readJson<Saved>(this.file);
      if (!before) return this.origin;
      const snapshot = await this.copy.snapshot(before.snapshot);
      const saved = snapshot === before.snapshot ? before : { snapshot, number: before.number + 1 };
      if (saved !== before) this.keep(saved);
      if (saved.number > this.reported) await this.report(saved);
      this.reported = saved.number;
      return snapshot;
    });
  }

  private keep(saved: Saved): void {
    replaceFile(this.file, JSON.stringify({ ...saved, origin: this.origin }));
  }
}
