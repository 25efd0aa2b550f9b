import { existsSync } from "node:fs";
import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { isBranchPerClone, NO_FILES, type Snapshot, type Target } from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import { cacheFolder, flushDisk, isWithin, realPathOf } from "@roslin/system";
import { findRepository, obeyedPaths, pull } from "@roslin/workspace";
import type { Pulled, PullOptions } from "../api/files.ts";
import { pullBranches } from "./branches.ts";
import { pullOutputs } from "./outputs.ts";
import { PullHistory } from "./pull-history.ts";
import { landedWork, latestSnapshotOf, resultQueues } from "./results.ts";
import { storeOf } from "./send.ts";

/** Brings a swarm's results, or one clone's own files, into a folder or onto a branch. */
export async function pullFiles(session: Session, target: Target, options: PullOptions): Promise<Pulled> {
  const { key, swarm, clone, state } = await session.find(target);
  const { workspace } = state.spec;
  if (workspace.origin === null)
    throw new RoslinError("conflict", `${swarm} works in ${workspace.path} itself, so there is nothing to pull.`);
  const history = new PullHistory(session.context.home, key);
  const branch = options.branch ?? (options.to === undefined && clone === null ? workspace.branch : undefined);
  const folder = options.to ?? history.folderOf(state.spec) ?? (branch === undefined ? null : session.context.cwd);
  if (folder === null)
    throw new RoslinError("bad_input", `${swarm} was not run from a folder of this machine. Name one with --to.`);
  const snapshot =
    clone === null ? (state.mergeQueue.head ?? workspace.origin) : await latestSnapshotOf(session, state, clone);
  if (snapshot === null)
    throw new RoslinError("conflict", `${clone} has no files of its own. Pull ${swarm} as a whole.`);
  if (clone === null && isBranchPerClone(workspace) !== isBranchPerClone({ ...workspace, branch })) {
    const why = isBranchPerClone(workspace) ? "has a separate result for each clone" : "has merged its clones' work";
    throw new RoslinError(
      "bad_input",
      `${swarm} ${why}. Pull one clone, as ${swarm}/CLONE, or use a --branch that fits.`,
    );
  }

  const own = clone === null ? null : { clone, snapshot };
  const pulled =
    branch === undefined
      ? await pullIntoFolder(session, state, folder, { clone, snapshot }, options.keepMine ?? false)
      : await pullBranches(session, state, folder, { pattern: branch, isChosenNow: options.branch !== undefined, own });
  const result: Pulled = { swarm, folder, written: [], deleted: [], branches: [], outputs: null, ...pulled };
  if (clone !== null || (branch === undefined && result.kept.length > 0 && !options.keepMine)) return result;

  const work = landedWork(resultQueues(state));
  const into = branch === undefined ? { folder, isGuarded: await guardOf(session, state, folder) } : null;
  const { written, outputs } = await pullOutputs(session, key, work, into);
  if (written.length > 0) await flushDisk(folder, session.context.env);
  if (outputs) await flushDisk(outputs, session.context.env);
  history.update({ landings: work.length });
  return { ...result, written: [...result.written, ...written], outputs };
}

/** Each pull brings what is new since the last one into that folder. */
async function pullIntoFolder(
  session: Session,
  state: SwarmState,
  folder: string,
  wanted: { snapshot: Snapshot; clone: string | null },
  isPartial: boolean,
) {
  const { home, env } = session.context;
  const history = new PullHistory(home, state.key);
  const held = existsSync(folder) ? history.of(folder) : undefined;
  if (held && held.clone !== wanted.clone) {
    const fix = "Name another folder with --to, or a branch with --branch.";
    throw new RoslinError(
      "bad_input",
      `${folder} has the files of ${held.clone ?? state.name}, and this would undo them. ${fix}`,
    );
  }
  home.recordWorkspace(folder);
  // If this pull is killed, the note lets `rm` find what it has left.
  if (!held) history.note(folder, { ...wanted, snapshot: NO_FILES });
  const span = { before: held?.snapshot ?? NO_FILES, after: wanted.snapshot };
  const isProtected = await guardOf(session, state, folder);
  const keepIn = join(home.resultsOf(state.key), "not-applied");
  const pulled = await pull(storeOf(session, state.key), folder, span, { isProtected, isPartial, keepIn });
  // A later pull leaves out what is noted, so a power cut must not be able to keep the note and lose the files.
  await flushDisk(folder, env);
  if (pulled.kept.length === 0 || isPartial) history.note(folder, wanted);
  return pulled;
}

/** Returns a test for the files of a folder that Roslin or the user's git obeys. No clone's version may replace those. */
async function guardOf({ context: { home, env } }: Session, { spec }: SwarmState, folder: string) {
  const repository = await findRepository(folder, env);
  const { hooks = null, settings = [] } = repository ? await obeyedPaths(repository) : {};
  const { readOnly = [], hidden } = spec.workspace;
  const root = realPathOf(folder);
  const guarded = [...readOnly, ...hidden, ...settings, ...(hooks ? [hooks] : []), home.path, cacheFolder(env)]
    .map(realPathOf)
    .filter((each) => !isWithin(root, each));
  return (file: string) => guarded.some((each) => isWithin(join(root, file), each));
}
