import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "@roslin/machine";
import { NO_FILES, type SwarmSpec, sandboxPermissions, type Workspace } from "@roslin/protocol";
import { Copy } from "@roslin/workspace";
import type { Client } from "../client.ts";

/** Makes a workspace reachable for the swarm that is about to have this key: where it lies, or else as a snapshot. */
export async function sendWorkspace(
  client: Client,
  key: string,
  spec: SwarmSpec,
  isOnCluster: boolean,
): Promise<Workspace> {
  const { workspace } = spec;
  const { path: folder, mode, hidden } = workspace;
  const { home, progress } = client.context;
  if (folder === null || (mode === "shared" && !isOnCluster)) return workspace;
  if (mode === "shared" && (await canRunHere(client, spec))) {
    replaceFile(home.grantOf(key), JSON.stringify(folder));
    return workspace;
  }
  if (!existsSync(folder)) return { ...workspace, origin: NO_FILES };
  if (isOnCluster) progress(`Sending ${folder}…`);
  const store = client.store(key);
  const index = join(store.git.folder, "sent.index");
  const excludes = join(folder, ".git", "info", "exclude");
  const copy = new Copy(store, { folder, index, author: "user", hidden: [...hidden, home.path], excludes });
  return { ...workspace, origin: await copy.snapshot(NO_FILES).finally(() => rmSync(index, { force: true })) };
}

async function canRunHere(client: Client, { clones }: SwarmSpec): Promise<boolean> {
  const here = client.context.home.machineId();
  return (await client.nodes()).some(
    ({ role, machine, status, labels, accepts }) =>
      role === "runner" &&
      machine === here &&
      status === "ready" &&
      clones.every(
        ({ on, sandbox }) =>
          on.every((label) => labels.includes(label)) &&
          sandboxPermissions(sandbox).every((each) => accepts.includes(each)),
      ),
  );
}
