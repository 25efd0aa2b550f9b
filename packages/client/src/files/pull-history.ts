import { join } from "node:path";
import type { Snapshot } from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import { type Home, readJson, replaceFile } from "@roslin/system";

/** What a folder last received. `clone` is null for the swarm's results. */
interface FolderVersion {
  snapshot: Snapshot;
  clone: string | null;
}

/** The snapshot of one swarm that each folder of this machine last sent or pulled. */
export class PullHistory {
  constructor(
    private readonly home: Home,
    private readonly key: string,
  ) {}

  of(folder: string): FolderVersion | undefined {
    return this.all().find(([path]) => path === folder)?.[1];
  }

  /** Whoever submits a swarm can claim any path and machine for it, so only this record makes a folder its own. */
  folderOf({ workspace: { path } }: SwarmState["spec"]): string | null {
    return path !== null && this.of(path)?.clone === null ? path : null;
  }

  /** Whether removing the swarm would lose results that no folder here has had. */
  hasUnpulledResults({ spec: { workspace }, mergeQueue }: SwarmState): boolean {
    const hasResults = workspace.path !== null && mergeQueue.head !== workspace.origin;
    return hasResults && !this.all().some(([, { snapshot }]) => snapshot === mergeQueue.head);
  }

  note(folder: string, held: FolderVersion): void {
    this.home.folder("snapshots", this.key);
    replaceFile(this.file, JSON.stringify([...this.all().filter(([path]) => path !== folder), [folder, held]]));
  }

  private all(): [string, FolderVersion][] {
    return readJson(this.file) ?? [];
  }

  private get file(): string {
    return join(this.home.storeOf(this.key), "pulls.json");
  }
}
