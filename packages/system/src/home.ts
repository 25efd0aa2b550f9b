import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, RoslinError } from "@roslin/base";
import type { Workspace } from "@roslin/protocol";
import { createOnce, replaceFile } from "./files.ts";
import { randomId } from "./ids.ts";
import { realPathOf } from "./paths.ts";

export type Env = Record<string, string | undefined>;

const WORKSPACES = "workspace-folders";

/** The folder where Roslin keeps its state on one machine. */
export class Home {
  constructor(readonly path: string) {}

  static from(env: Env): Home {
    const state = env.XDG_STATE_HOME || join(env.HOME || homedir(), ".local", "state");
    return new Home(resolve(env.ROSLIN_HOME || join(state, "roslin")));
  }

  /** A folder within it, made if need be. Only its owner may enter: it holds the broker's credentials. */
  folder(...parts: string[]): string {
    const path = join(this.path, ...parts);
    try {
      mkdirSync(path, { recursive: true, mode: 0o700 });
    } catch (error) {
      const fix = "Set ROSLIN_HOME to a folder that you can write to.";
      throw new RoslinError("setup", `Cannot make ${path}: ${messageOf(error)}. ${fix}`, { cause: error });
    }
    return path;
  }

  /** Writes a file in it, and returns the path. */
  writeFile(name: string, content: string): string {
    const path = join(this.folder(), name);
    replaceFile(path, content);
    return path;
  }

  logsOf(swarm: string): string {
    return join(this.path, "logs", swarm);
  }

  reportOf(swarm: string): string {
    return join(this.path, "reports", `${swarm}.html`);
  }

  /** The git repository that holds a swarm's snapshots. */
  storeOf(key: string): string {
    return join(this.path, "snapshots", key);
  }

  sandboxesOf(key: string): string {
    return join(this.path, "sandboxes", key);
  }

  /** What a swarm has changed in a folder of this machine that it works in directly. */
  historyOf(key: string): string {
    return join(this.storeOf(key), "in-place");
  }

  /** A swarm's files that have no place in the user's folder. They are the user's, so `rm` leaves them. */
  resultsOf(key: string): string {
    return join(this.path, "results", key.slice(0, 10));
  }

  /** The file that names the folder that this home's user has let a swarm work in. Without it, no goal can use one. */
  grantOf(key: string): string {
    return join(this.folder("grants"), key);
  }

  /** The file that says where a local swarm's notifications go. */
  subscriptionOf(key: string): string {
    return `${this.grantOf(key)}.notify`;
  }

  /** The shared workspace of a swarm that has no folder on this machine. */
  workspaceOf(key: string): string {
    return join(this.path, "workspaces", key);
  }

  /** Where a clone works, if its sandbox is on this machine. */
  folderOf({ mode, origin, path, repository }: Workspace, key: string, clone: string): string {
    if (mode === "isolated") return join(this.sandboxesOf(key), clone, "copy", repository?.prefix.slice(0, -1) ?? "");
    return (origin === null && path) || this.workspaceOf(key);
  }

  /** The user's folders that clones have been able to write to. Roslin runs no program of its own from one. */
  workspaces(): string[] {
    const file = join(this.path, WORKSPACES);
    return existsSync(file) ? readFileSync(file, "utf8").split("\0").filter(Boolean) : [];
  }

  recordWorkspace(folder: string): void {
    const known = this.workspaces();
    const paths = [...new Set([folder, realPathOf(folder)])].filter((path) => !known.includes(path));
    if (paths.length > 0) appendFileSync(join(this.folder(), WORKSPACES), `\0${paths.join("\0")}\0`, { flush: true });
  }

  /** The id that workspaces and sandboxes belong to. It stays the same across processes. */
  machineId(): string {
    const file = join(this.folder(), "machine-id");
    if (!existsSync(file)) createOnce(file, randomId(8), { flush: true });
    return readFileSync(file, "utf8").trim();
  }
}
