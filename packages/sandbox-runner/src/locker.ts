import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { RoslinError } from "@roslin/base";
import { isName, type SandboxKindName } from "@roslin/protocol";
import { type Home, readJson, replaceFile, runProgram } from "@roslin/system";
import type { Kinds } from "./kinds/index.ts";
import type { Folders, SandboxId } from "./kinds/kind.ts";

/** What one clone has on this machine's disk. It belongs to the machine, and outlasts any runner. */
export class Locker {
  readonly path: string;

  constructor(
    home: Home,
    readonly id: SandboxId,
  ) {
    if (!isName(id.key) || !isName(id.clone)) throw new RoslinError("bad_input", "That is not the id of a sandbox.");
    this.path = home.folder("sandboxes", id.key, id.clone);
  }

  /** The kind that it was first started as. `auto` must not change its mind about a clone that has begun. */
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

  foldersAround(workspace: string): Folders {
    const own = (name: string) => join(this.path, name);
    return { workspace, shared: own("shared"), state: own("state"), home: own("home"), temp: own("temp") };
  }

  furnish({ shared, state, home, temp }: Folders): void {
    for (const path of [shared, join(shared, "commands"), join(shared, "output"), state, home, temp])
      mkdirSync(path, { recursive: true });
    // What a hidden file is covered with.
    writeFileSync(join(shared, "empty"), "");
  }

  /** Copies one of its folders to another clone of the swarm, unless that has one of its own. */
  bequeath(name: string, heir: string): void {
    const target = join(dirname(this.path), heir, name);
    if (isName(heir) && !existsSync(target)) cpSync(this.folder(name), target, { recursive: true });
  }

  async clear(...names: string[]): Promise<void> {
    for (const name of names) await removeTree(join(this.path, name));
  }

  async release(kinds: Kinds, state: "hibernated" | "none"): Promise<void> {
    const { kind } = this;
    if (kind) await kinds.all[kind].release?.(this.id, state);
  }
}

/** Deletes what a swarm's sandboxes have left in an engine, and perhaps on disk. Workspaces are elsewhere, and stay. */
export async function discardLockers(home: Home, kinds: Kinds, key: string, withFolders: boolean): Promise<void> {
  const folder = join(home.path, "sandboxes", key);
  if (!isName(key) || !existsSync(folder)) return;
  for (const clone of readdirSync(folder).filter(isName)) await new Locker(home, { key, clone }).release(kinds, "none");
  if (withFolders) await removeTree(folder);
}

export async function removeTree(path: string): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true });
  // Some tools, such as Go, make their folders read-only.
  await remove().catch(() => runProgram("chmod", ["-R", "u+rwX", path]).then(remove));
}
