import type { Handlers, MergeCalls } from "@roslin/protocol";
import { beatenBy, isInMergeQueue, mergeQueueOf } from "@roslin/state";
import { requireCurrent } from "../fencing.ts";
import type { SwarmRegistry } from "../registry.ts";

export function mergeCalls(registry: SwarmRegistry): Handlers<MergeCalls> {
  return {
    async joinMergeQueue(ref) {
      const swarm = await registry.byKey(ref.key);
      return swarm.change(async (commit) => {
        const clone = requireCurrent(swarm.state, ref);
        if (!isInMergeQueue(swarm.state, clone)) await commit({ type: "lined_up", clone: ref.clone });
        const { waiting, head } = mergeQueueOf(swarm.state, clone);
        return waiting[0] === ref.clone ? { head } : null;
      });
    },

    async leaveMergeQueue(ref) {
      const swarm = await registry.byKey(ref.key);
      await swarm.change(async (commit) => {
        if (isInMergeQueue(swarm.state, requireCurrent(swarm.state, ref)))
          await commit({ type: "stepped_aside", clone: ref.clone });
      });
      return null;
    },

    async land({ onto, snapshot, ...ref }) {
      const swarm = await registry.byKey(ref.key);
      return swarm.change(async (commit) => {
        const clone = requireCurrent(swarm.state, ref);
        if (beatenBy(swarm.state, clone) !== null) return false;
        const line = mergeQueueOf(swarm.state, clone);
        if (line.head === onto) await commit({ type: "landed", clone: ref.clone, snapshot });
        return line.head === snapshot;
      });
    },

    async saved({ key, snapshot, number }) {
      const { ledger, state } = await registry.byKey(key);
      await ledger.transact(async (commit) => {
        if (number > state.saves) await commit({ type: "saved", snapshot, number });
      });
      return null;
    },
  };
}
