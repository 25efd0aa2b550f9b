import type { Handlers, LedgerEvent, MergeCalls, MergeTurn, Snapshot } from "@roslin/protocol";
import { type CloneState, isInMergeQueue, landing, mergeQueueOf, type SwarmState, turnOf } from "@roslin/state";
import type { SwarmRegistry } from "../registry.ts";

export function mergeCalls(registry: SwarmRegistry): Handlers<MergeCalls> {
  return {
    joinMergeQueue: ({ own, ...ref }) =>
      registry.changeFor(ref, ({ state }, clone, commit) => joinQueue(state, clone, own, commit)),

    offerMerge: ({ candidate, ...ref }) =>
      registry.changeFor(ref, async ({ state }, clone, commit) => {
        if (isInMergeQueue(state, clone)) await commit({ type: "offered", clone: ref.clone, candidate });
        return joinQueue(state, clone, candidate.own, commit);
      }),

    leaveMergeQueue: (ref) =>
      registry.changeFor(ref, async ({ state }, clone, commit) => {
        if (isInMergeQueue(state, clone)) await commit({ type: "stepped_aside", clone: ref.clone });
        return null;
      }),

    baseChecked: ({ failure, ...ref }) =>
      registry.changeFor(ref, async ({ state }, _clone, commit) => {
        if (!state.baseCheck) await commit({ type: "base_checked", failure });
        return null;
      }),

    async saved({ key, snapshot, number }) {
      const { ledger, state } = await registry.byKey(key);
      await ledger.transact(async (commit) => {
        if (number > state.saves) await commit({ type: "saved", snapshot, number });
      });
      return null;
    },
  };
}

/** Puts a clone in its queue unless it is there, lands it if it can, and returns its turn. */
export async function joinQueue(
  swarm: SwarmState,
  clone: CloneState,
  own: Snapshot,
  commit: (...events: LedgerEvent[]) => Promise<unknown>,
): Promise<MergeTurn> {
  const { name } = clone.spec;
  const { candidates, waiting } = mergeQueueOf(swarm, clone);
  // A candidate of other files is out of date, unless it only marks the conflict that those files resolve.
  const isStale = (candidates.get(name)?.own ?? own) !== own && candidates.get(name)?.state !== "conflict";
  if (isStale && waiting.includes(name)) await commit({ type: "stepped_aside", clone: name });
  if (turnOf(swarm, clone, own) === null) await commit({ type: "lined_up", clone: name });
  for (const event of landing(swarm, clone)) await commit(event);
  return turnOf(swarm, clone, own) ?? { type: "wait" };
}
