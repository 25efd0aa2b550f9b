import { existsSync } from "node:fs";
import { join } from "node:path";
import { listNames } from "@roslin/base";
import { isOnCluster, type Session } from "@roslin/daemon";
import {
  clonesAndPatterns,
  NO_FILES,
  type Snapshot,
  type SwarmSpec,
  sandboxPermissions,
  type Workspace,
} from "@roslin/protocol";
import { replaceFile } from "@roslin/system";
import {
  borrowable,
  committedFiles,
  describeSource,
  findRepository,
  isCheckoutVerbatim,
  openUserFolder,
  type Repository,
  Store,
  sendHistory,
  toText,
  uncommittedPaths,
} from "@roslin/workspace";
import { withScratch } from "../storage/scratch.ts";
import { PullHistory } from "./pull-history.ts";

interface SendOptions {
  folder: string;
  hidden: string[];
  /** The snapshot that the folder last sent or received. */
  parent: Snapshot;
  /** If this is given, uncommitted changes are left out, and it is told of them. */
  onUncommitted?(paths: string): void;
}

/**
 * Makes a workspace reachable for the swarm that is about to have this key: where it lies, or else as a snapshot.
 * With `warn`, the snapshot for a branch is that of HEAD.
 */
export async function sendWorkspace(session: Session, key: string, spec: SwarmSpec, warn?: (text: string) => void) {
  const { workspace } = spec;
  const { path: folder, mode, hidden, branch } = workspace;
  const { home } = session.context;
  if (folder === null || (mode === "shared" && !isOnCluster(session.context))) return workspace;
  // The grant also lets a runner of this machine lend a copy the folder's dependencies and history.
  replaceFile(home.grantOf(key), JSON.stringify(folder));
  if (mode === "shared" && (await canRunHere(session, spec))) return workspace;

  const onUncommitted = (paths: string) =>
    warn?.(`The clones start from HEAD, so they will not see your uncommitted changes: ${paths}`);
  const options = { folder, hidden, parent: NO_FILES, ...(branch && warn && { onUncommitted }) };
  const { snapshot: origin, ...found } = existsSync(folder)
    ? await sendFolder(session, key, options)
    : { snapshot: NO_FILES };
  new PullHistory(home, key).note(folder, { snapshot: origin, clone: null });
  const sent: Workspace = { ...workspace, repository: undefined, dependencies: undefined, ...found, origin };
  return sent;
}

/** Sends a snapshot of the user's folder to the broker. It is `parent` if nothing has changed. */
export async function sendFolder(
  session: Session,
  key: string,
  { folder, hidden, parent, onUncommitted }: SendOptions,
) {
  const { home, env, progress } = session.context;
  const blobs = session.bus.blobs.of(key);
  const repository = await findRepository(folder, env);
  const [source, frozen, isVerbatim] = await Promise.all([
    repository ? describeSource(repository) : undefined,
    repository && onUncommitted ? uncommittedPaths(repository) : [],
    repository && onUncommitted && isCheckoutVerbatim(repository),
  ]);
  const own = frozen.filter((path) => !hidden.includes(join(folder, toText(path))));
  if (own.length > 0) onUncommitted?.(listNames(own.map(toText), 5));

  const slow = setTimeout(() => progress(`Sending ${folder}…`), 1000);
  return withScratch(home, join(home.storeOf(key), "sending-"), async (scratch) => {
    // This store only borrows most of what it sends, so it is not kept.
    const store = new Store(scratch, env, blobs, { borrowed: borrowable(repository, source?.commit ?? null) });
    const files = openUserFolder(store, {
      folder,
      index: join(scratch, "index"),
      hidden: [...hidden, home.path],
      frozen,
    });
    const committed = await committedFiles(store, source?.prefix ?? "", source?.commit ?? null);
    const [tree = "", before] = await store.treesOf(
      isVerbatim ? committed : await files.copy.localSnapshot(committed),
      parent,
    );
    const snapshot = tree === before ? parent : await store.commit(tree, [parent], "user");
    if (parent === NO_FILES && source && repository)
      source.shallow.push(...(await shareHistory(session, key, repository, source.commit)));
    return { snapshot, excludes: files.excludes, repository: source, dependencies: await files.dependencies() };
  }).finally(() => clearTimeout(slow));
}

/** This machine's store of a swarm's snapshots, which fetches those that it lacks from the broker. */
export function storeOf({ context: { home, env }, bus }: Session, key: string): Store {
  return new Store(home.storeOf(key), env, bus.blobs.of(key));
}

/** Only other machines need it. Returns the commits at which it had to be cut. */
async function shareHistory({ context, bus }: Session, key: string, repository: Repository, commit: string | null) {
  return commit !== null && isOnCluster(context) ? sendHistory(repository, commit, bus.blobs.of(key)) : [];
}

async function canRunHere(session: Session, spec: SwarmSpec): Promise<boolean> {
  const clones = clonesAndPatterns(spec);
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
