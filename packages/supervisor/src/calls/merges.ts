import { isDeepStrictEqual } from "node:util";
import type { Handlers, LedgerEvent, MergeCalls, MergeTurn, Snapshot } from "@roslin/protocol";
import {
  type CloneState,
  isInMergeQueue,
  isWaitingToMerge,
  landing,
  mergeQueueOf,
  raceToEnter,
  type SwarmState,
  turnInRace,
  turnOf,
} from "@roslin/state";
import type { SwarmRegistry } from "../registry.ts";

export function mergeCalls(registry: SwarmRegistry): Handlers<MergeCalls> {
  return {
    joinMergeQueue: ({ own, result, ...ref }) =>
      registry.changeFor(ref, ({ state }, clone, commit) => joinQueue(state, clone, own, commit, result)),

    judged: ({ winner, reasons, entries, ...ref }) =>
      registry.changeFor(ref, async ({ state }, clone, commit) => {
        const race = raceToEnter(state, clone);
        if (race && isDeepStrictEqual(turnInRace(state, race, clone), { type: "judge", entries }))
          await commit({ type: "judged", winner, reasons });
        return null;
      }),

    offerMerge: ({ candidate, ...ref }) =>
      registry.changeFor(ref, async ({ state }, clone, commit) => {
        if (isInMergeQueue(state, clone)) await commit({ type: "offered", clone: ref.clone, candidate });
        return joinQueue(state, clone, candidate.own, commit);
      }),

    leaveMergeQueue: (ref) =>
      registry.changeFor(ref, async ({ state }, clone, commit) => {
        if (isWaitingToMerge(state, clone)) await commit({ type: "stepped_aside", clone: ref.clone });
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

/** Puts a clone in its queue unless it is there or its race has to choose it first, lands it if it can, and returns its turn. */
export async function joinQueue(
  swarm: SwarmState,
  clone: CloneState,
  own: Snapshot,
  commit: (...events: LedgerEvent[]) => Promise<unknown>,
  result: string | null = null,
): Promise<MergeTurn> {
  const { name } = clone.spec;
  const { candidates, waiting, head } = mergeQueueOf(swarm, clone);
  const race = raceToEnter(swarm, clone);
  if (race && race.entries.get(name)?.own !== own) await commit({ type: "entered", clone: name, own, head, result });
  if (race && race.chosen?.clone !== name) return turnInRace(swarm, race, clone);

  // A candidate of other files is out of date, unless it only marks the conflict that those files resolve.
  const isStale = (candidates.get(name)?.own ?? own) !== own && candidates.get(name)?.state !== "conflict";
  if (isStale && waiting.includes(name)) await commit({ type: "stepped_aside", clone: name });
  if (turnOf(swarm, clone, own) === null) await commit({ type: "lined_up", clone: name });
  for (const event of landing(swarm, clone)) await commit(event);
  return turnOf(swarm, clone, own) ?? { type: "wait" };
}
