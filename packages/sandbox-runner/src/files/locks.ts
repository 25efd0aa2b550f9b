import { createHash } from "node:crypto";
import { Serial, sleep } from "@roslin/base";
import { type Home, realPathOf, tryLock } from "@roslin/system";

const RETRY_MS = 5;

/** Allows one change at a time in a workspace, across all the runners of a home. */
export class WorkspaceLocks {
  private readonly queues = new Map<string, Serial>();

  constructor(private readonly home: Home) {}

  hold<T>(workspace: string, change: () => Promise<T>): Promise<T> {
    const name = createHash("sha256").update(realPathOf(workspace)).digest("hex").slice(0, 16);
    const queue = this.queues.get(name) ?? new Serial();
    this.queues.set(name, queue);
    return queue.run(async () => {
      const folder = this.home.folder("locks", name);
      for (; ; await sleep(RETRY_MS)) {
        const release = tryLock(folder);
        if (release) return change().finally(release);
      }
    });
  }
}
