import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { RoslinError } from "@roslin/base";
import { isName, type SandboxKindName } from "@roslin/protocol";
import { type Home, readJson, removeTree, replaceFile } from "@roslin/system";
import type { SandboxKinds } from "./kinds/index.ts";
import type { Folders, SandboxId } from "./kinds/kind.ts";

/** One clone's files in this machine's home. They outlive the runner, so a restarted runner finds them. */
export class CloneDirectory {
  readonly path: string;

  constructor(
    home: Home,
    readonly id: SandboxId,
  ) {
    if (!isName(id.key) || !isName(id.clone)) throw new RoslinError("bad_input", "That is not the id of a sandbox.");
    this.path = home.folder("sandboxes", id.key, id.clone);
  }

  /** The kind that the sandbox first started as. `auto` must not choose another for a clone that has begun. */
  get kind(): SandboxKindName | null {
    return readJson<SandboxKindName>(join(this.path, "kind.json"));
  }

  set kind(name: SandboxKindName) {
    replaceFile(join(this.path, "kind.json"), JSON.stringify(name));
  }

  folder(...parts: string[]): string {
    const path = join(this.path, ...parts);
    mkdirSync(path, { recursive: true });
    return path;
  }

  foldersFor(workspace: string): Folders {
    const own = (name: string) => join(this.path, name);
    return { workspace, shared: own("shared"), state: own("state"), home: own("home"), temp: own("temp") };
  }

  createFolders({ shared, state, home, temp }: Folders): void {
    for (const path of [shared, join(shared, "commands"), join(shared, "output"), state, home, temp])
      mkdirSync(path, { recursive: true });
    // This file is mounted over hidden files.
    writeFileSync(join(shared, "empty"), "");
  }

  /** Copies one of its folders to another clone of the swarm, unless that clone has the folder already. */
  copyTo(name: string, clone: string): void {
    const target = join(dirname(this.path), clone, name);
    if (isName(clone) && !existsSync(target)) cpSync(this.folder(name), target, { recursive: true });
  }

  async clear(...names: string[]): Promise<void> {
    for (const name of names) await removeTree(join(this.path, name));
  }

  async release(kinds: SandboxKinds, state: "hibernated" | "none"): Promise<void> {
    const { kind } = this;
    if (kind) await kinds.all[kind].release?.(this.id, state);
  }
}

/** Deletes a swarm's containers and images, and with `withFolders` its clones' directories. Shared workspaces stay. */
export async function discardSwarm(home: Home, kinds: SandboxKinds, key: string, withFolders: boolean): Promise<void> {
  const folder = home.sandboxesOf(key);
  if (!isName(key) || !existsSync(folder)) return;
  for (const clone of readdirSync(folder).filter(isName))
    await new CloneDirectory(home, { key, clone }).release(kinds, "none");
  if (withFolders) await removeTree(folder);
}
