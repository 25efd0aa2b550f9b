import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { NO_FILES, type SwarmSpec, sandboxPermissions, type Workspace } from "@roslin/protocol";
import { replaceFile } from "@roslin/system";
import { askRepository, Copy } from "@roslin/workspace";
import type { Client } from "../client.ts";
import { Pulls } from "./pulls.ts";

/** Makes a workspace reachable for the swarm that is about to have this key: where it lies, or else as a snapshot. */
export async function sendWorkspace(
  client: Client,
  key: string,
  spec: SwarmSpec,
  isOnCluster: boolean,
): Promise<Workspace> {
  const { workspace } = spec;
  const { path: folder, mode, hidden } = workspace;
  const { home } = client.context;
  if (folder === null || (mode === "shared" && !isOnCluster)) return workspace;
  if (mode === "shared" && (await canRunHere(client, spec))) {
    replaceFile(home.grantOf(key), JSON.stringify(folder));
    return workspace;
  }
  const sent = {
    ...workspace,
    ...(existsSync(folder) ? await snapshot(client, key, folder, hidden) : { origin: NO_FILES }),
  };
  new Pulls(home, key).note(folder, { snapshot: sent.origin, clone: null });
  return sent;
}

async function snapshot(client: Client, key: string, folder: string, hidden: string[]) {
  const { home, env, progress } = client.context;
  const verdict = askRepository(folder, env) ?? undefined;
  const store = client.store(key);
  const index = join(store.git.folder, "sent.index");
  const copy = new Copy(store, { folder, index, author: "user", hidden: [...hidden, home.path], verdict });
  const slow = setTimeout(() => progress(`Sending ${folder}…`), 1000);
  try {
    return { origin: await copy.snapshot(NO_FILES), excludes: verdict?.excludes };
  } finally {
    clearTimeout(slow);
    rmSync(index, { force: true });
  }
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
