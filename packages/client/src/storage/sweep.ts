import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import type { RunnerControl } from "@roslin/protocol";
import {
  identify,
  isAlive,
  isKey,
  type ProcessId,
  plainEnvironment,
  readJson,
  removeTree,
  replaceFile,
  startService,
} from "@roslin/system";
import { discardInterruptedPull } from "@roslin/workspace";
import { PullHistory } from "../files/pull-history.ts";
import { sweepScratch } from "./scratch.ts";

// A home may be used with several brokers, so a folder whose swarm is not in this one need not be an orphan. It is one
// only if a claim says that it belongs to this broker.

/** Another machine's upload is taken to be abandoned once it is this old. */
const ABANDONED_MS = 86_400_000;

/** Says which broker a key belongs to. While `process` lives, it may be making or removing that swarm. */
interface Claim {
  store: string;
  process: ProcessId | null;
  /** The swarm's name, if it is being removed. */
  swarm?: string;
}

/** Must come before anything is stored under a new key, and before a swarm is removed. */
export async function claim({ context: { home }, bus }: Session, key: string, swarm?: string): Promise<void> {
  const own: Claim = { store: await bus.storeId(), process: identify(process.pid), swarm };
  replaceFile(join(home.folder("claims"), key), JSON.stringify(own));
}

/** Deletes all that the broker and this home hold under a key that has no swarm. `swarm` is the name that it had. */
export async function discard(session: Session, key: string, swarm?: string): Promise<void> {
  await session.bus.removeKey(key);
  await discardFiles(session, key, swarm);
  rmSync(session.context.home.subscriptionOf(key), { force: true });
}

/** It leaves the swarm's notify targets, which the supervisor deletes once it has sent their last message. */
export async function discardFiles(session: Session, key: string, swarm?: string): Promise<void> {
  const { home } = session.context;
  for (const folder of new PullHistory(home, key).folders()) discardInterruptedPull(folder);
  await discardSandboxes(session, key, true);
  const named = swarm === undefined ? [] : [home.logsOf(swarm), home.reportOf(swarm)];
  for (const path of [...named, home.storeOf(key), home.grantOf(key)]) await removeTree(path);
  rmSync(join(home.folder("claims"), key), { force: true });
}

/** A paused swarm has no runner to delete its saved containers, so one is started just for that. */
export async function discardSandboxes(
  { context: { home, env } }: Session,
  key: string,
  withFolders: boolean,
): Promise<void> {
  if (!existsSync(home.sandboxesOf(key))) return;
  const runner = startService<RunnerControl>("runner", home, plainEnvironment(env));
  await runner.call("discard", { key, withFolders }).finally(runner.stop);
}

/** Deletes what this home's killed commands have left, and its files of swarms that were removed from elsewhere. */
export async function sweepHome(session: Session): Promise<void> {
  const { context, bus, connection } = session;
  if (connection.isWatcher) return;
  await sweepScratch(context.home);
  const folder = context.home.folder("claims");
  const claimed = new Set(readdirSync(folder).filter(isKey));
  const unclaimed = ["sandboxes", "snapshots"]
    .flatMap((name) => readdirSync(context.home.folder(name)))
    .filter((key) => isKey(key) && !claimed.has(key));
  if (claimed.size + unclaimed.length === 0) return;
  const [store, keys] = await Promise.all([bus.storeId(), bus.swarmKeys().then((all) => new Set(all))]);
  for (const key of unclaimed.filter((each) => keys.has(each)))
    replaceFile(join(folder, key), JSON.stringify({ store, process: null } satisfies Claim));

  for (const key of [...claimed].filter((each) => !keys.has(each))) {
    const found = readJson<Claim>(join(folder, key));
    if (found?.store !== store || (found.process && isAlive(found.process))) continue;
    // Its process may have made the swarm after the list was read, and then exited.
    const present = await session.call("keys", null);
    if (Object.values(present).includes(key)) continue;
    const name = found.swarm !== undefined && !Object.hasOwn(present, found.swarm) ? found.swarm : undefined;
    // It may need a Docker engine that is stopped. The claim then stays, for a later sweep.
    await discard(session, key, name).catch((error) =>
      context.progress(`Some old files are not deleted yet: ${messageOf(error)}`),
    );
  }
}

/** Also deletes the uploads that other machines have abandoned. That reads the entry of every blob. */
export async function sweepAll(session: Session): Promise<void> {
  session.requireWriter();
  await sweepHome(session);
  const quiet = await session.bus.blobs.sweep(Date.now() - ABANDONED_MS);
  const used = new Set([...(await session.bus.swarmKeys()), ...Object.values(await session.call("keys", null))]);
  for (const key of quiet) if (isKey(key) && !used.has(key)) await session.bus.removeKey(key);
}
