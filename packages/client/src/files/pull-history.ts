import { join } from "node:path";
import { isBranchPerClone, type Snapshot } from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import { type Home, readJson, replaceFile } from "@roslin/system";
import { landedWork, resultQueues } from "./results.ts";

const DELIVERIES = "deliveries.json";

interface Deliveries {
  /** How many of the clones' landings the last whole pull had. */
  landings: number;
  /** The branches that Roslin has made, each as it left it. */
  branches: Record<string, { name: string; commit: string }>;
  /** For a swarm that works in place, the end of each period that has been undone. */
  undone: Snapshot[];
}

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

  /** Like `hasUnpulledWork`, for a swarm that was run from a folder. */
  hasUnpulledResults(state: SwarmState): boolean {
    return state.spec.workspace.path !== null && this.hasUnpulledWork(state);
  }

  /** Whether the swarm has results that no folder or branch here has had. */
  hasUnpulledWork(state: SwarmState): boolean {
    const { origin } = state.spec.workspace;
    const { head } = state.mergeQueue;
    const work = landedWork(resultQueues(state));
    const { landings } = this.deliveries;
    if (work.length > 0 && landings === work.length) return false;
    if (work.slice(landings).some(({ outputs }) => outputs !== null)) return true;
    if (isBranchPerClone(state.spec.workspace)) return work.some(({ before, after }) => before !== after);
    return head !== origin && !this.all().some(([, { snapshot }]) => snapshot === head);
  }

  get deliveries(): Deliveries {
    return {
      landings: 0,
      branches: {},
      undone: [],
      ...readJson<Deliveries>(join(this.home.storeOf(this.key), DELIVERIES)),
    };
  }

  update(changes: Partial<Deliveries>): void {
    replaceFile(
      join(this.home.folder("snapshots", this.key), DELIVERIES),
      JSON.stringify({ ...this.deliveries, ...changes }),
    );
  }

  /** The folders that have sent or received the swarm's files. */
  folders(): string[] {
    return this.all().map(([folder]) => folder);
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
