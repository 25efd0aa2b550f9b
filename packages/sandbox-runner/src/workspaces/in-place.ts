import { mkdirSync } from "node:fs";
import { messageOf, RoslinError, Serial } from "@roslin/base";
import { isolates, type SandboxKindName } from "@roslin/protocol";
import { type Env, type Home, realPathOf } from "@roslin/system";
import { Folder, FolderHistory } from "@roslin/workspace";
import type { WorkspaceLocks } from "../files/locks.ts";
import { Disk } from "./disk.ts";
import { mountPointFor } from "./mount-point.ts";
import { type GitView, SharedGit } from "./shared-git.ts";
import type { Attached, SandboxWorkspace } from "./workspace.ts";

const NO_GIT: GitView = { mounts: [], readOnly: [], hasGit: false, warnings: [] };

/** The user's own folder, in which all the clones of one swarm work. */
export class InPlaceFolder {
  private readonly queue = new Serial();
  private readonly root: string;
  private readonly disk: Disk;
  private readonly git: SharedGit;
  private readonly history: FolderHistory;
  /** The clones that have a sandbox or are about to, and those of them that are in the middle of a turn. */
  private readonly attached = new Set<string>();
  private readonly working = new Set<string>();
  private view: GitView | null = null;

  constructor(
    key: string,
    folder: string,
    hidden: string[],
    home: Home,
    env: Env,
    private readonly locks: WorkspaceLocks,
  ) {
    createFolder(folder);
    this.root = realPathOf(folder);
    this.disk = new Disk(this.root, env);
    this.git = new SharedGit({ key, root: this.root, hidden }, home, env);
    this.history = new FolderHistory(home.historyOf(key), { folder: this.root, hidden }, env);
  }

  /** The folder as one clone uses it. */
  for(clone: string): SandboxWorkspace {
    const { queue } = this;
    return {
      attach: (kind) => queue.run(() => this.attach(clone, kind)),
      beforeEffect: () => queue.run(() => this.beginTurn(clone).then(() => this.view && this.git.sync())),
      flush: () => this.disk.flush(),
      afterCommand: () => queue.run(() => (this.view ? this.git.sync() : [])),
      endTurn: () =>
        queue.run(async () => {
          await this.endTurn(clone);
          if (this.view) await this.git.sweep();
        }),
      detach: () => queue.run(() => this.detach(clone)),
    };
  }

  private async attach(clone: string, kind: SandboxKindName): Promise<Attached> {
    const { root } = this;
    createFolder(root);
    this.attached.add(clone);
    const openGit = async () => {
      if (isolates(kind)) this.view ??= await this.locks.hold(root, () => this.git.open());
    };
    const [ofHistory] = await Promise.all([this.beginTurn(clone), openGit()]);
    const view = (isolates(kind) && this.view) || NO_GIT;
    const warnings = [...ofHistory, ...view.warnings];
    return { folder: root, files: new Folder(root), path: mountPointFor(root), ...view, warnings };
  }

  private async beginTurn(clone: string): Promise<string[]> {
    const isFirst = this.working.size === 0;
    this.working.add(clone);
    return isFirst ? this.history.begin() : [];
  }

  private async endTurn(clone: string): Promise<void> {
    this.working.delete(clone);
    if (this.working.size === 0) await this.history.end();
  }

  private async detach(clone: string): Promise<void> {
    this.attached.delete(clone);
    const closeGit = async () => {
      if (this.attached.size > 0 || !this.view) return;
      this.view = null;
      await this.git.close();
    };
    // Each has to be done even if the other fails.
    await closeGit().finally(() => this.endTurn(clone));
    if (this.attached.size === 0) this.history.close();
  }
}

function createFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (cause) {
    throw new RoslinError("setup", `The workspace cannot be made: ${messageOf(cause)}. Choose another.`, { cause });
  }
}
