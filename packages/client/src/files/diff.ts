import { existsSync } from "node:fs";
import { hasCode, RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { type FileStat, isBranchPerClone, isHosted, NO_FILES, type Span } from "@roslin/protocol";
import { cloneOf, mergeQueueOf, type SwarmState } from "@roslin/state";
import { diffStat, FolderHistory, netChange, type Store } from "@roslin/workspace";
import { PullHistory } from "./pull-history.ts";
import { landedWork, latestSnapshotOf, resultQueues } from "./results.ts";
import { storeOf } from "./send.ts";

/** The changes that a swarm or a clone has made, oldest first. `isOpen` says that the last may still grow. */
export interface Changes {
  store: Store;
  spans: Span[];
  isOpen?: boolean;
}

/** In a shared workspace, nothing records which clone made a change, so `clone` must be null there. */
export async function changesOf(session: Session, state: SwarmState, clone: string | null): Promise<Changes> {
  const { workspace } = state.spec;
  if (workspace.origin === null) return changesInPlace(session, state);
  const store = storeOf(session, state.key);
  if (isHosted(workspace))
    return { store, spans: [{ before: workspace.origin, after: state.mergeQueue.head ?? workspace.origin }] };
  if (clone === null && isBranchPerClone(workspace))
    throw new RoslinError(
      "bad_input",
      `${state.name} has a separate result for each clone. Name one, as ${state.name}/CLONE.`,
    );
  if (clone === null) return { store, spans: landedWork([state.mergeQueue]) };

  const one = cloneOf(state, clone);
  const queue = mergeQueueOf(state, one);
  const landed = landedWork([queue]).filter((landing) => landing.clone === clone);
  if (one.parent === null && one.outcome?.status === "succeeded") return { store, spans: landed };
  const after = one.landed?.own ?? (one.epoch > 0 ? await latestSnapshotOf(session, state, clone) : null);
  if (after === null) return { store, spans: [] };
  const before = one.spec.base ?? (await store.baseOf(after, queue.head ?? NO_FILES));
  return { store, spans: [...(one.parent === null ? landed : []), { before, after }] };
}

/** Each file that the swarm has changed, with its counts of lines. Null if that was not recorded on this machine. */
export async function summarizeChanges(session: Session, state: SwarmState): Promise<FileStat[] | null> {
  const stats = async ({ store, spans }: Changes) =>
    spans.length > 0 ? diffStat(store, await netChange(store, spans)) : [];
  try {
    if (!isBranchPerClone(state.spec.workspace)) return await stats(await changesOf(session, state, null));
    const store = storeOf(session, state.key);
    const all: FileStat[] = [];
    for (const queue of resultQueues(state)) all.push(...(await stats({ store, spans: landedWork([queue]) })));
    return all;
  } catch (error) {
    if ((["conflict", "too_large", "bad_input", "setup"] as const).some((code) => hasCode(error, code))) return null;
    throw error;
  }
}

async function changesInPlace({ context: { home, env } }: Session, { key, name, spec }: SwarmState): Promise<Changes> {
  const { path: folder, hidden } = spec.workspace;
  if (folder === null || !existsSync(home.historyOf(key)) || !existsSync(folder))
    throw new RoslinError("conflict", `This machine has no record of what ${name} has changed in ${folder}.`);
  const history = new FolderHistory(home.historyOf(key), { folder, hidden: [...hidden, home.path] }, env);
  const { spans, isOpen, gap } = await history.periods().finally(() => history.close());
  if (gap !== null)
    throw new RoslinError("conflict", `What ${name} has changed in ${folder} could not be recorded: ${gap}`);
  const { undone } = new PullHistory(home, key).deliveries;
  return { store: history.store, spans: spans.filter(({ after }) => !undone.includes(after)), isOpen };
}
