import { existsSync } from "node:fs";
import { join } from "node:path";
import { readJson, replaceFile } from "@roslin/machine";
import {
  applyToJournal,
  cloneOf,
  emptyJournal,
  NO_FILES,
  RoslinError,
  type Snapshot,
  type SwarmState,
  type Target,
} from "@roslin/protocol";
import { type Pulled, pull } from "@roslin/workspace";
import type { Client } from "../client.ts";

export type Pull = Pulled & { swarm: string; folder: string };

/** Whether a swarm works on copies of a folder of this machine. */
export function belongsHere({ context }: Client, { workspace }: SwarmState["spec"]): boolean {
  return workspace.origin !== null && workspace.path !== null && workspace.machine === context.home.machineId();
}

/** Whether removing a swarm would lose results that its folder has not had. */
export function hasUnpulled(client: Client, { key, spec, line }: SwarmState): boolean {
  const { path, origin } = spec.workspace;
  return path !== null && line.head !== origin && !Object.values(pullsOf(client, key)).includes(line.head ?? "");
}

/** Brings a swarm's results, or one clone's own files, into a folder. Each pull brings what is new since the last. */
export async function pullFiles(client: Client, target: Target, to?: string): Promise<Pull> {
  const { key, swarm, clone } = await client.call("find", target);
  const state = await client.state(key);
  const { path, origin } = state.spec.workspace;
  if (origin === null)
    throw new RoslinError("conflict", `${swarm} works in ${path} itself, so there is nothing to pull.`);
  const own = belongsHere(client, state.spec) ? path : null;
  const folder = to ?? (clone === null ? own : null);
  if (folder === null) {
    const why =
      clone === null
        ? `${swarm} was not run from a folder of this machine`
        : "One clone's files go apart from the swarm's";
    throw new RoslinError("bad_input", `${why}. Name a folder with --to.`);
  }

  const snapshot = clone === null ? (state.line.head ?? origin) : await filesOf(client, state, clone);
  const pulls = pullsOf(client, key);
  const from = existsSync(folder) ? (pulls[folder] ?? (folder === own ? origin : NO_FILES)) : NO_FILES;
  const pulled = await pull(client.store(key), folder, from, snapshot, swarm);
  replaceFile(recordOf(client, key), JSON.stringify({ ...pulls, [folder]: snapshot }));
  return { swarm, folder, ...pulled };
}

async function filesOf(client: Client, state: SwarmState, clone: string): Promise<Snapshot> {
  const journal = emptyJournal();
  for await (const record of client.journal(state.key, clone).read()) applyToJournal(journal, record);
  const snapshot = cloneOf(state, clone).outcome?.snapshot ?? journal.copy.snapshot;
  if (snapshot !== null) return snapshot;
  throw new RoslinError("conflict", `${clone} has no files of its own. Pull ${state.name} as a whole.`);
}

/** The last snapshot that each folder was given. */
function pullsOf(client: Client, key: string): Record<string, Snapshot> {
  return readJson(recordOf(client, key)) ?? {};
}

function recordOf({ context }: Client, key: string): string {
  return join(context.home.storeOf(key), "pulls.json");
}
