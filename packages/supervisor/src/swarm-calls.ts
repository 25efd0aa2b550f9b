import {
  type CloneRef,
  type CloneState,
  cloneOf,
  type Handlers,
  RoslinError,
  type SwarmCalls,
  type SwarmState,
} from "@roslin/protocol";
import type { Roster } from "./roster.ts";
import { admit } from "./rules/admission.ts";
import { childSpec, spawnRefusal } from "./rules/spawning.ts";

export function swarmCalls(roster: Roster): Handlers<SwarmCalls> {
  return {
    async spawn({ id, child, ...ref }) {
      const swarm = await roster.byKey(ref.key);
      const { state } = swarm;
      return swarm.change(async (commit) => {
        const parent = currentLife(state, ref);
        if (!state.seen.has(id)) {
          const why = spawnRefusal(state, parent, child);
          if (why) return { type: "refused", why };
          await commit({ type: "spawned", id, parent: ref.clone, spec: childSpec(state, parent, child) });
        }
        return { type: "spawned", name: child.name };
      });
    },

    async send({ id, to, text, ...ref }) {
      const swarm = await roster.byKey(ref.key);
      const { state } = swarm;
      return swarm.change(async (commit) => {
        const sender = currentLife(state, ref);
        const receiver = state.clones.get(to);
        if (state.seen.has(id)) return { type: "sent", reopened: false };
        const others = () => [...state.clones.keys()].filter((name) => name !== ref.clone);
        if (!receiver || receiver === sender)
          return { type: "refused", why: receiver ? "self" : "unknown", names: others() };
        const reopened = receiver.outcome !== null;
        if (reopened && receiver.parent !== ref.clone) return { type: "refused", why: "ended", names: [] };
        await commit({ type: "posted", id, to: [to], mail: { type: "message", from: ref.clone, text } });
        await swarm.post.deliver(receiver);
        return { type: "sent", reopened };
      });
    },

    async reserve({ id, worker, step, most, ...ref }) {
      const { ledger, state } = await roster.byKey(ref.key);
      return ledger.transact(async (commit) => {
        if (state.seen.has(id)) return { type: "granted" };
        const clone = currentLife(state, ref);
        // The clone is about to be halted, and must spend nothing more before it is.
        if (state.pause) return { type: "wait" };
        const admission = admit(state, clone, step, most, Date.now());
        if (admission.type === "granted") await commit({ type: "reserved", id, clone: ref.clone, worker, most });
        return admission;
      });
    },

    async settle({ key, ...settlement }) {
      const { ledger, state } = await roster.byKey(key);
      await ledger.transact(async (commit) => {
        if (state.reservations.has(settlement.reservation)) await commit({ type: "settled", ...settlement });
      });
      return null;
    },

    async exited({ crash, ...ref }) {
      await (await roster.byKey(ref.key)).collect(ref, crash);
      return null;
    },

    async jobEnded({ key, clone, id, mail }) {
      const swarm = await roster.byKey(key);
      await swarm.change(async (commit) => {
        if (!swarm.state.seen.has(id)) await commit({ type: "posted", id, to: [clone], mail });
      });
      await swarm.post.deliver(cloneOf(swarm.state, clone));
      return null;
    },
  };
}

/** A process that was frozen, replaced and thawed must not be able to act. */
function currentLife(swarm: SwarmState, { clone: name, epoch }: CloneRef): CloneState {
  const clone = cloneOf(swarm, name);
  if (clone.epoch === epoch && clone.placement && !clone.outcome) return clone;
  throw new RoslinError("fenced", `This process no longer runs ${name}.`);
}
