import type { Handlers, MergeCalls } from "@roslin/protocol";
import { beatenBy, isInMergeQueue, mergeQueueOf } from "@roslin/state";
import { currentLife } from "../lives.ts";
import type { Roster } from "../roster.ts";

export function mergeCalls(roster: Roster): Handlers<MergeCalls> {
  return {
    async joinMergeQueue(ref) {
      const swarm = await roster.byKey(ref.key);
      return swarm.change(async (commit) => {
        const clone = currentLife(swarm.state, ref);
        if (!isInMergeQueue(swarm.state, clone)) await commit({ type: "lined_up", clone: ref.clone });
        const { waiting, head } = mergeQueueOf(swarm.state, clone);
        return waiting[0] === ref.clone ? { head } : null;
      });
    },

    async leaveMergeQueue(ref) {
      const swarm = await roster.byKey(ref.key);
      await swarm.change(async (commit) => {
        if (isInMergeQueue(swarm.state, currentLife(swarm.state, ref)))
          await commit({ type: "stepped_aside", clone: ref.clone });
      });
      return null;
    },

    async land({ onto, snapshot, ...ref }) {
      const swarm = await roster.byKey(ref.key);
      return swarm.change(async (commit) => {
        const clone = currentLife(swarm.state, ref);
        if (beatenBy(swarm.state, clone) !== null) return false;
        const line = mergeQueueOf(swarm.state, clone);
        if (line.head === onto) await commit({ type: "landed", clone: ref.clone, snapshot });
        return line.head === snapshot;
      });
    },

    async saved({ key, snapshot, number }) {
      const { ledger, state } = await roster.byKey(key);
      await ledger.transact(async (commit) => {
        if (number > state.saves) await commit({ type: "saved", snapshot, number });
      });
      return null;
    },
  };
}
