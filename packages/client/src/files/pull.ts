import { existsSync } from "node:fs";
import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { NO_FILES, type Snapshot, type Target } from "@roslin/protocol";
import { applyToJournal, cloneOf, emptyJournal, type SwarmState } from "@roslin/state";
import { cacheFolder, isWithin } from "@roslin/system";
import { pull } from "@roslin/workspace";
import type { Pulled } from "../api/types.ts";
import { PullHistory } from "./pull-history.ts";
import { storeOf } from "./send.ts";

/** Pulls the results of a swarm that was sent from a folder of this machine, and lists them. Null for any other swarm. */
export async function pullBack(
  session: Session,
  state: SwarmState,
  warn: (text: string) => void,
): Promise<string[] | null> {
  if (new PullHistory(session.context.home, state.key).folderOf(state.spec) === null) return null;
  const { written, kept } = await pullFiles(session, { swarm: state.name }, undefined, warn);
  return [...written, ...kept.flatMap(({ beside }) => beside ?? [])];
}

/** Brings a swarm's results, or one clone's own files, into a folder. Each pull brings what is new since the last. */
export async function pullFiles(
  session: Session,
  target: Target,
  to: string | undefined,
  warn: (text: string) => void,
): Promise<Pulled> {
  const { key, swarm, clone, state } = await session.find(target);
  const { path, origin } = state.spec.workspace;
  if (origin === null)
    throw new RoslinError("conflict", `${swarm} works in ${path} itself, so there is nothing to pull.`);
  const pulls = new PullHistory(session.context.home, key);
  const folder = to ?? pulls.folderOf(state.spec);
  if (folder === null)
    throw new RoslinError("bad_input", `${swarm} was not run from a folder of this machine. Name one with --to.`);
  const held = existsSync(folder) ? pulls.of(folder) : undefined;
  if (held && held.clone !== clone)
    throw new RoslinError(
      "bad_input",
      `${folder} has the files of ${held.clone ?? swarm}, and this would undo them. Name another folder with --to.`,
    );

  const snapshot = clone === null ? (state.mergeQueue.head ?? origin) : await filesOf(session, state, clone);
  if (snapshot === null)
    throw new RoslinError("conflict", `${clone} has no files of its own. Pull ${swarm} as a whole.`);
  const { home, env } = session.context;
  home.recordWorkspace(folder);
  const guarded = [...(state.spec.workspace.readOnly ?? []), home.path, cacheFolder(env)].filter(
    (each) => !isWithin(folder, each),
  );
  const isGuarded = (file: string) => guarded.some((each) => isWithin(join(folder, file), each));
  const pulled = await pull(storeOf(session, key), folder, held?.snapshot ?? NO_FILES, snapshot, swarm, isGuarded);
  pulls.note(folder, { snapshot, clone });
  for (const { path: edited, beside } of pulled.kept) {
    const theirs = beside === null ? "The swarm deleted it" : `The swarm's version is ${beside}`;
    const why = isGuarded(edited) ? `Roslin obeys ${edited}` : `You have changed ${edited}`;
    warn(`${why}, so it stays as it is. ${theirs}.`);
  }
  return { swarm, folder, ...pulled };
}

/** An isolated clone's latest files, if it has any. */
export async function filesOf(session: Session, state: SwarmState, clone: string): Promise<Snapshot | null> {
  const journal = emptyJournal();
  for await (const record of session.bus.journal(state.key, clone).read()) applyToJournal(journal, record);
  return cloneOf(state, clone).outcome?.snapshot ?? journal.copy.snapshot;
}
