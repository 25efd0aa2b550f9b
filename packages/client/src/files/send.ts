import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isOnCluster, type Session } from "@roslin/daemon";
import { NO_FILES, type SwarmSpec, sandboxPermissions, type Workspace } from "@roslin/protocol";
import { replaceFile } from "@roslin/system";
import { Copy, readIgnoreRules, Store } from "@roslin/workspace";
import { PullHistory } from "./pull-history.ts";

/** Makes a workspace reachable for the swarm that is about to have this key: where it lies, or else as a snapshot. */
export async function sendWorkspace(session: Session, key: string, spec: SwarmSpec): Promise<Workspace> {
  const { workspace } = spec;
  const { path: folder, mode, hidden } = workspace;
  const { home } = session.context;
  if (folder === null || (mode === "shared" && !isOnCluster(session.context))) return workspace;
  if (mode === "shared" && (await canRunHere(session, spec))) {
    replaceFile(home.grantOf(key), JSON.stringify(folder));
    return workspace;
  }
  const sent = {
    ...workspace,
    ...(existsSync(folder) ? await snapshot(session, key, folder, hidden) : { origin: NO_FILES }),
  };
  new PullHistory(home, key).note(folder, { snapshot: sent.origin, clone: null });
  return sent;
}

/** Deletes what was sent ahead for a swarm that was then not created. */
export async function discardUnused({ context: { home }, bus }: Session, key: string): Promise<void> {
  for (const path of [home.storeOf(key), home.grantOf(key)]) rmSync(path, { recursive: true, force: true });
  await bus.removeKey(key);
}

/** This machine's store of a swarm's snapshots, which fetches those that it lacks from the broker. */
export function storeOf({ context: { home, env }, bus }: Session, key: string): Store {
  return new Store(home.storeOf(key), env, bus.blobs.of(key));
}

async function snapshot(session: Session, key: string, folder: string, hidden: string[]) {
  const { home, env, progress } = session.context;
  const ignoreRules = readIgnoreRules(folder, env) ?? undefined;
  const store = storeOf(session, key);
  const index = join(store.git.folder, "sent.index");
  const copy = new Copy(store, { folder, index, author: "user", hidden: [...hidden, home.path], ignoreRules });
  const slow = setTimeout(() => progress(`Sending ${folder}…`), 1000);
  try {
    return { origin: await copy.snapshot(NO_FILES), excludes: ignoreRules?.excludes };
  } finally {
    clearTimeout(slow);
    rmSync(index, { force: true });
  }
}

async function canRunHere(session: Session, { clones }: SwarmSpec): Promise<boolean> {
  const here = session.context.home.machineId();
  return (await session.nodes()).some(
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
