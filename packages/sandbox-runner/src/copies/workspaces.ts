import { join } from "node:path";
import { hasCode, RoslinError } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import { displayName, isHosted, NO_FILES, type Unsaved, type Workspace } from "@roslin/protocol";
import { type Env, type Home, readJson } from "@roslin/system";
import { Store } from "@roslin/workspace";
import { type CloneDirectory, removeTree } from "../directory.ts";
import { HostedCopy } from "./hosted.ts";
import { IsolatedCopy } from "./isolated.ts";

/** Provides the folder that each clone works in: the user's own, an isolated copy or a hosted copy. */
export class Workspaces {
  private readonly stores = new Map<string, Store>();
  private readonly hosted = new Map<string, HostedCopy>();

  constructor(
    private readonly bus: Bus,
    private readonly home: Home,
    private readonly env: Env,
    private readonly runner: { name: string; pool: boolean },
  ) {}

  /** Anyone who can reach the broker can name a path, so a runner of the pool requires a grant from its own user. */
  inPlace(key: string, { path }: Workspace): string {
    if (path !== null && (!this.runner.pool || readJson<string>(this.home.grantOf(key)) === path)) return path;
    const runner = displayName(this.runner.name);
    throw new RoslinError("setup", `${path} was not given to this swarm by the user of ${runner}.`);
  }

  isolatedCopy(directory: CloneDirectory, workspace: Workspace): IsolatedCopy | null {
    return workspace.mode === "isolated"
      ? new IsolatedCopy(directory, this.storeOf(directory.id.key), workspace)
      : null;
  }

  hostedCopy(key: string, workspace: Workspace): HostedCopy | null {
    if (!isHosted(workspace)) return null;
    const { bus, home, runner } = this;
    const copy =
      this.hosted.get(key) ??
      new HostedCopy(home.workspaceOf(key), this.storeOf(key), workspace, runner.name, (saved) =>
        bus.supervisor()("saved", { key, ...saved }),
      );
    this.hosted.set(key, copy);
    return copy;
  }

  /** A hosted copy that began empty may be the only place where its files are, so it stays. */
  async discard(key: string): Promise<void> {
    const { home } = this;
    const origin = readJson<{ origin: string }>(join(home.storeOf(key), "hosted.json"))?.origin ?? NO_FILES;
    for (const map of [this.stores, this.hosted]) map.delete(key);
    for (const path of [home.storeOf(key), home.grantOf(key), ...(origin !== NO_FILES ? [home.workspaceOf(key)] : [])])
      await removeTree(path);
  }

  private storeOf(key: string): Store {
    const store = this.stores.get(key) ?? new Store(this.home.storeOf(key), this.env, this.bus.blobs.of(key));
    this.stores.set(key, store);
    return store;
  }
}

/** Turns an error that the clone can fix, such as a file that is too large, into an answer. */
export function toUnsaved(error: unknown): Unsaved {
  if (hasCode(error, "too_large") || hasCode(error, "bad_input")) return { unsaved: error.message };
  throw error;
}
