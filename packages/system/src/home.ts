import { createHash, randomBytes } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { messageOf, RoslinError } from "@roslin/base";
import type { Workspace } from "@roslin/protocol";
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
    if (mode === "isolated")
      return join(this.path, "sandboxes", key, clone, "copy", repository?.prefix.slice(0, -1) ?? "");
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

export function randomId(bytes: number): string {
  return randomBytes(bytes).toString("hex");
}

/** A swarm's key comes from the id of the request that makes it, so a repeat of the request finds the same swarm. */
export function keyFor(requestId: string): string {
  return createHash("sha256").update(requestId).digest("hex").slice(0, 20);
}

export function isKey(text: string): boolean {
  return /^[0-9a-f]{20}$/.test(text);
}

/** Readers see the old content or the new, never a part, even after a power cut. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  renameSync(draft(path, content, true), path);
}

/** Makes a file with all of its content, unless it exists. Of several processes that try, exactly one gets true. */
export function createOnce(path: string, content: string, { flush = false } = {}): boolean {
  const temporary = draft(path, content, flush);
  try {
    linkSync(temporary, path);
    if (flush) flushFolder(dirname(path));
    return true;
  } catch (error) {
    if (errnoOf(error) !== "EEXIST") throw error;
    return false;
  } finally {
    rmSync(temporary);
  }
}

/** The content of a JSON file that Roslin wrote, or null if there is no such file or a power cut emptied it. */
export function readJson<T>(path: string): T | null {
  try {
    return JSON.parse(readFileSync(path, "utf8")) as T;
  } catch (error) {
    if (error instanceof SyntaxError || errnoOf(error) === "ENOENT") return null;
    throw error;
  }
}

export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** A new name survives a power cut only once its folder has been flushed too. */
function flushFolder(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function draft(path: string, content: string | Uint8Array, flush: boolean): string {
  const temporary = `${path}.${randomId(4)}.tmp`;
  writeFileSync(temporary, content, { mode: 0o600, flush });
  return temporary;
}
