import { join } from "node:path";
import { Serial } from "@roslin/base";
import { isolates, type SandboxKindName, type Snapshot, type Workspace } from "@roslin/protocol";
import { readJson, replaceFile } from "@roslin/system";
import { Copy, Folder, IndexScanner } from "@roslin/workspace";
import type { Disk } from "./disk.ts";
import type { CopySource } from "./source.ts";
import type { Attached, SandboxWorkspace } from "./workspace.ts";

interface Saved {
  snapshot: Snapshot;
  number: number;
}

/** The shared workspace of a swarm that has no folder on this machine. All of its clones work in this one copy. */
export class HostedCopy implements SandboxWorkspace {
  private readonly queue = new Serial();
  private readonly copy: Copy;
  private readonly scanner: IndexScanner;
  private readonly index: string;
  private readonly file: string;
  private readonly origin: Snapshot;
  private reported = 0;

  constructor(
    readonly folder: string,
    private readonly source: CopySource,
    private readonly workspace: Workspace,
    runner: string,
    private readonly report: (saved: Saved) => Promise<unknown>,
    private readonly disk: Disk,
  ) {
    const { store } = source;
    this.index = join(store.git.folder, `hosted-${encodeURIComponent(runner)}.index`);
    this.scanner = new IndexScanner(store, { folder, index: this.index, excludes: workspace.excludes });
    this.copy = new Copy(store, new Folder(folder), this.scanner, { author: "swarm" });
    this.origin = source.origin;
    this.file = join(store.git.folder, "hosted.json");
  }

  attach(kind: SandboxKindName): Promise<Attached> {
    const { source, folder, origin } = this;
    return this.queue.run(async () => {
      const git = isolates(kind) ? await source.git(join(source.store.git.folder, "hosted-git")) : null;
      const saved = readJson<Saved>(this.file);
      // Its `.git` borrows these objects, and the store drops them when the machine restarts.
      if (saved) await source.store.fetch(saved.snapshot);
      else {
        await this.scanner.checkOut(origin);
        await git?.create(
          origin,
          { file: this.index, snapshot: origin },
          await source.borrowed(true),
          this.workspace.excludes ?? [],
        );
        await this.flush();
        this.saveState({ snapshot: origin, number: 0 });
      }
      const mounts = await source.gitMounts(git);
      return { folder, files: this.copy.files, path: source.path, mounts, hasGit: mounts.length > 0 };
    });
  }

  flush(): Promise<void> {
    return this.disk.flush();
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
