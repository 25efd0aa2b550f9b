import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sleep } from "@roslin/base";
import { type Home, identify, isAlive, type ProcessId, readJson, replaceFile } from "@roslin/system";

// A detached swarm host outlives its swarm's end, to write the report or make the branch. That writes to the swarm's
// files, so whoever deletes those waits for it. Each host has a file, since the next can start before the last has gone.

const FOLDER = "hosts";
const WAIT_MS = 15_000;
const POLL_MS = 20;

/** Records this process as a detached host of the swarm, until it exits. */
export function registerDetachedHost(home: Home, key: string): void {
  const file = join(home.folder(FOLDER), `${key}.${process.pid}`);
  replaceFile(file, JSON.stringify(identify(process.pid)));
  process.once("exit", () => rmSync(file, { force: true }));
}

/** Waits a while for the detached hosts of a swarm that has ended or paused to exit. */
export async function waitForDetachedHosts(home: Home, key: string): Promise<void> {
  const folder = home.folder(FOLDER);
  const untilMs = performance.now() + WAIT_MS;
  for (const name of readdirSync(folder).filter((each) => each.startsWith(`${key}.`))) {
    const host = readJson<ProcessId>(join(folder, name));
    while (host && isAlive(host) && performance.now() < untilMs) await sleep(POLL_MS);
    rmSync(join(folder, name), { force: true });
  }
}
