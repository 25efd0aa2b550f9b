import type { Handlers, MergeCalls } from "@roslin/protocol";
import { beatenBy, isInMergeQueue, mergeQueueOf } from "@roslin/state";
import type { SwarmRegistry } from "../registry.ts";

export function mergeCalls(registry: SwarmRegistry): Handlers<MergeCalls> {
  return {
    joinMergeQueue: (ref) =>
      registry.changeFor(ref, async ({ state }, clone, commit) => {
        if (!isInMergeQueue(state, clone)) await commit({ type: "lined_up", clone: ref.clone });
        const { waiting, head } = mergeQueueOf(state, clone);
        return waiting[0] === ref.clone ? { head } : null;
      }),

    leaveMergeQueue: (ref) =>
      registry.changeFor(ref, async ({ state }, clone, commit) => {
        if (isInMergeQueue(state, clone)) await commit({ type: "stepped_aside", clone: ref.clone });
        return null;
      }),

    land: ({ onto, snapshot, ...ref }) =>
      registry.changeFor(ref, async ({ state }, clone, commit) => {
        if (beatenBy(state, clone) !== null) return false;
        const queue = mergeQueueOf(state, clone);
        if (queue.head === onto) await commit({ type: "landed", clone: ref.clone, snapshot });
        return queue.head === snapshot;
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
