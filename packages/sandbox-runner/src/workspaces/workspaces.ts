import { join } from "node:path";
import { hasCode, Memo, RoslinError } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import { displayName, NO_FILES, type SandboxConfig, type Unsaved, type Workspace } from "@roslin/protocol";
import { type Env, type Home, readJson, removeTree } from "@roslin/system";
import type { CloneDirectory } from "../directory.ts";
import type { WorkspaceLocks } from "../files/locks.ts";
import { Disk } from "./disk.ts";
import { HostedCopy } from "./hosted.ts";
import { InPlaceFolder } from "./in-place.ts";
import { IsolatedCopy } from "./isolated.ts";
import { MountNamespace } from "./mount-namespace.ts";
import { CopySource } from "./source.ts";

/** Provides the folder that each clone works in: the user's own, an isolated copy or a hosted copy. */
export class Workspaces {
  private readonly sources = new Map<string, CopySource>();
  private readonly hosted = new Map<string, HostedCopy>();
  private readonly folders = new Map<string, InPlaceFolder>();
  private readonly overlaySupport = new Memo<boolean>();
  private readonly disk: Disk;

  constructor(
    private readonly bus: Bus,
    private readonly home: Home,
    private readonly env: Env,
    private readonly locks: WorkspaceLocks,
    private readonly runner: { name: string; pool: boolean },
  ) {
    this.disk = new Disk(home.path, env);
  }

  inPlace(key: string, workspace: Workspace, hidden: string[]): InPlaceFolder {
    const path = this.grantedFolder(key, workspace);
    if (path === null) {
      const runner = displayName(this.runner.name);
      throw new RoslinError("setup", `${workspace.path} was not given to this swarm by the user of ${runner}.`);
    }
    return getOrMake(this.folders, key, () => new InPlaceFolder(key, path, hidden, this.home, this.env, this.locks));
  }

  isolatedCopy(directory: CloneDirectory, config: SandboxConfig): IsolatedCopy {
    const { home, env, disk } = this;
    const canOverlay = () => this.overlaySupport.get("", () => MountNamespace.isSupported(home.folder("locks"), env));
    return new IsolatedCopy(directory, this.sourceOf(directory.id.key, config.workspace), config, {
      home,
      env,
      disk,
      canOverlay,
    });
  }

  hostedCopy(key: string, workspace: Workspace): HostedCopy {
    const { bus, home, runner, disk } = this;
    const report = (saved: { snapshot: string; number: number }) => bus.supervisor()("saved", { key, ...saved });
    const make = () =>
      new HostedCopy(home.workspaceOf(key), this.sourceOf(key, workspace), workspace, runner.name, report, disk);
    return getOrMake(this.hosted, key, make);
  }

  /** A hosted copy that began empty may be the only place where its files are, so it stays. */
  async discard(key: string): Promise<void> {
    const { home } = this;
    const origin = readJson<{ origin: string }>(join(home.storeOf(key), "hosted.json"))?.origin ?? NO_FILES;
    for (const map of [this.sources, this.hosted, this.folders]) map.delete(key);
    for (const path of [home.storeOf(key), home.grantOf(key), ...(origin !== NO_FILES ? [home.workspaceOf(key)] : [])])
      await removeTree(path);
  }

  /** Anyone who can reach the broker can name a path, so a runner of the pool requires a grant from its own user. */
  private grantedFolder(key: string, { path }: Workspace): string | null {
    return !this.runner.pool || readJson<string>(this.home.grantOf(key)) === path ? path : null;
  }

  private sourceOf(key: string, workspace: Workspace): CopySource {
    const { home, bus, env } = this;
    const make = () => new CopySource(workspace, this.grantedFolder(key, workspace), key, home, bus.blobs.of(key), env);
    return getOrMake(this.sources, key, make);
  }
}

/** Turns an error that the clone can fix, such as a file that is too large, into an answer. */
export function toUnsaved(error: unknown): Unsaved {
  if (hasCode(error, "too_large") || hasCode(error, "bad_input")) return { unsaved: error.message };
  throw error;
}

function getOrMake<T>(map: Map<string, T>, key: string, make: () => T): T {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}
