import { existsSync } from "node:fs";
import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import { NO_FILES, type Snapshot, type Target } from "@roslin/protocol";
import { applyToJournal, cloneOf, emptyJournal, type SwarmState } from "@roslin/state";
import { cacheFolder, isWithin } from "@roslin/system";
import { type Pulled, pull } from "@roslin/workspace";
import type { Client } from "../client.ts";
import { changedFiles } from "./changed.ts";
import { Pulls } from "./pulls.ts";

export type Pull = Pulled & { swarm: string; folder: string };

/** The files that a swarm has changed on this machine, or null if it works elsewhere. Copies are pulled first. */
export async function bringBack(
  client: Client,
  state: Pick<SwarmState, "key" | "name" | "spec" | "createdAtMs">,
  warn: (text: string) => void,
): Promise<string[] | null> {
  const { home } = client.context;
  const { path, origin, machine } = state.spec.workspace;
  if (new Pulls(home, state.key).folderOf(state.spec) === null)
    return origin === null && path !== null && machine === home.machineId()
      ? changedFiles(path, state.createdAtMs)
      : null;
  const { written, kept } = await pullFiles(client, { swarm: state.name }, undefined, warn);
  return [...written, ...kept.flatMap(({ beside }) => beside ?? [])];
}

/** Brings a swarm's results, or one clone's own files, into a folder. Each pull brings what is new since the last. */
export async function pullFiles(
  client: Client,
  target: Target,
  to: string | undefined,
  warn: (text: string) => void,
): Promise<Pull> {
  const { key, swarm, clone } = await client.call("find", target);
  const state = await client.state(key);
  const { path, origin } = state.spec.workspace;
  if (origin === null)
    throw new RoslinError("conflict", `${swarm} works in ${path} itself, so there is nothing to pull.`);
  const pulls = new Pulls(client.context.home, key);
  const folder = to ?? pulls.folderOf(state.spec);
  if (folder === null)
    throw new RoslinError("bad_input", `${swarm} was not run from a folder of this machine. Name one with --to.`);
  const held = existsSync(folder) ? pulls.of(folder) : undefined;
  if (held && held.clone !== clone)
    throw new RoslinError(
      "bad_input",
      `${folder} has the files of ${held.clone ?? swarm}, and this would undo them. Name another folder with --to.`,
    );

  const snapshot = clone === null ? (state.mergeQueue.head ?? origin) : await filesOf(client, state, clone);
  if (snapshot === null)
    throw new RoslinError("conflict", `${clone} has no files of its own. Pull ${swarm} as a whole.`);
  const { home, env } = client.context;
  home.noteWorkspace(folder);
  const guarded = [...(state.spec.workspace.readOnly ?? []), home.path, cacheFolder(env)].filter(
    (each) => !isWithin(folder, each),
  );
  const isGuarded = (file: string) => guarded.some((each) => isWithin(join(folder, file), each));
  const pulled = await pull(client.store(key), folder, held?.snapshot ?? NO_FILES, snapshot, swarm, isGuarded);
  pulls.note(folder, { snapshot, clone });
  for (const { path: edited, beside } of pulled.kept) {
    const theirs = beside === null ? "The swarm deleted it" : `The swarm's version is ${beside}`;
    const why = isGuarded(edited) ? `Roslin obeys ${edited}` : `You have changed ${edited}`;
    warn(`${why}, so it stays as it is. ${theirs}.`);
  }
  return { swarm, folder, ...pulled };
}

/** An isolated clone's latest files, if it has any. */
export async function filesOf(client: Client, state: SwarmState, clone: string): Promise<Snapshot | null> {
  const journal = emptyJournal();
  for await (const record of client.journal(state.key, clone).read()) applyToJournal(journal, record);
  return cloneOf(state, clone).outcome?.snapshot ?? journal.copy.snapshot;
}
