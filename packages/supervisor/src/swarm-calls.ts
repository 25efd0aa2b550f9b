import { cloneOf, type Handlers, NOTHING_SPENT, type SwarmCalls } from "@roslin/protocol";
import { currentLife } from "./lives.ts";
import type { Queues } from "./queues.ts";
import type { Roster } from "./roster.ts";
import { budgetOf } from "./rules/admission.ts";
import { childSpec, spawnRefusal } from "./rules/spawning.ts";

export function swarmCalls(roster: Roster, queues: Queues): Handlers<SwarmCalls> {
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

    reserve: async (application) => queues.apply((await roster.byKey(application.key)).ledger, application),

    async settle({ key, clone, reservation, spent, step, verdict }) {
      const { ledger, state } = await roster.byKey(key);
      return ledger.transact(async (commit) => {
        if (state.reservations.has(reservation)) await commit({ type: "settled", reservation, spent, step, verdict });
        return budgetOf(state, cloneOf(state, clone), spent, Date.now());
      });
    },

    async budget({ key, clone }) {
      const { state } = await roster.byKey(key);
      return budgetOf(state, cloneOf(state, clone), NOTHING_SPENT, Date.now());
    },

    async suspend({ reason, ...ref }) {
      const swarm = await roster.byKey(ref.key);
      return swarm.change(async (commit) => {
        currentLife(swarm.state, ref);
        if (swarm.state.pause) return false;
        await commit({ type: "paused", pause: { cause: "model", reason } });
        return true;
      });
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
