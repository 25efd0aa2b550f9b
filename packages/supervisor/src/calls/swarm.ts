import { hasCode } from "@roslin/base";
import { addressee, type Handlers, isFromUser, MAX_HOSTS, NOTHING_SPENT, type SwarmCalls } from "@roslin/protocol";
import { cloneOf, namesOf } from "@roslin/state";
import type { AdmissionQueues } from "../admission-queues.ts";
import type { SwarmRegistry } from "../registry.ts";
import { budgetOf } from "../rules/admission.ts";
import { drawnEvents } from "../rules/allowances.ts";
import { askedBy, whyUndeliverable } from "../rules/questions.ts";
import { roomUnder, spawnedSpecs, spawnRefusal } from "../rules/spawning.ts";

export function swarmCalls(registry: SwarmRegistry, queues: AdmissionQueues): Handlers<Omit<SwarmCalls, "listed">> {
  return {
    spawn: ({ id, child, ...ref }) =>
      registry.changeFor(ref, async ({ state }, parent, commit) => {
        if (!state.seen.has(id)) {
          const why = spawnRefusal(state, parent, child);
          if (why) return { type: "refused", why, room: roomUnder(state, parent) };
          await commit(
            ...spawnedSpecs(state, parent, child).map((spec, at) => ({
              type: "spawned" as const,
              id: at === 0 ? id : `${id}/${at}`,
              parent: ref.clone,
              spec,
            })),
          );
        }
        return { type: "spawned" };
      }),

    send: ({ id, to, text, seen, ...ref }) =>
      registry.changeFor(ref, async ({ state, mail }, sender, commit) => {
        if (state.seen.has(id)) return { type: "sent", reopened: state.reopeningIds.has(id) };
        const refusal = whyUndeliverable(state, sender, to, "send");
        if (refusal) return refusal;
        const receiver = cloneOf(state, to);
        const reopened = receiver.outcome !== null;
        const isAnswer = askedBy(receiver) === ref.clone && (receiver.question?.letter ?? 0) <= seen;
        if (isAnswer)
          await commit({ type: "answered", id, clone: to, reply: { type: "answered", from: ref.clone, text } });
        else await commit({ type: "posted", id, to: [to], mail: { type: "message", from: ref.clone, text } });
        await mail.deliver(receiver);
        return { type: "sent", reopened };
      }),

    ask: ({ id, ticket, question, seen, ...ref }) =>
      registry.changeFor(ref, async ({ state, mail }, asker, commit) => {
        if (!state.seen.has(id)) {
          const to = addressee(question);
          const refusal = to !== null && whyUndeliverable(state, asker, to, "ask");
          if (refusal) return refusal;
          await commit({ type: "asked", id, clone: ref.clone, ticket, question, seen });
        }
        await mail.deliver(asker);
        return { type: "asked", number: asker.question?.number ?? null };
      }),

    async askers({ key, clone }) {
      const { state } = await registry.byKey(key);
      return namesOf([...state.clones.values()].filter((other) => askedBy(other) === clone));
    },

    async heard({ key, clone: name, cursor }) {
      const { ledger, state } = await registry.byKey(key);
      await ledger.transact(async (commit) => {
        const { mail, heard } = cloneOf(state, name);
        if (mail.slice(heard, cursor).some(isFromUser)) await commit({ type: "heard", clone: name, cursor });
      });
      return null;
    },

    async reached({ key, clone, hosts: reported }) {
      const swarm = await registry.byKey(key);
      await swarm.change(async (commit) => {
        const known = cloneOf(swarm.state, clone).hosts;
        const hosts = [...new Set([...known, ...reported])].slice(known.length, MAX_HOSTS);
        if (hosts.length > 0) await commit({ type: "reached", clone, hosts });
      });
      return null;
    },

    reserve: async (request) => queues.request((await registry.byKey(request.key)).ledger, request),

    async settle({ key, clone, reservation, spent, step, verdict, secrets, drawn }) {
      const { ledger, state } = await registry.byKey(key);
      return ledger.transact(async (commit) => {
        const draws = drawnEvents(state, drawn ? [drawn] : []);
        if (state.reservations.has(reservation))
          await commit(...draws, { type: "settled", reservation, spent, step, verdict, secrets });
        return budgetOf(state, cloneOf(state, clone), drawn?.draws.at(-1)?.spent ?? spent, ledger.nowMs());
      });
    },

    async drawn(news) {
      const recording = news.map(({ key, ...drawn }) =>
        registry
          .byKey(key)
          .then((swarm) => swarm.recordDraws(drawn))
          .catch((error) => hasCode(error, "not_found") || Promise.reject(error)),
      );
      await Promise.all(recording);
      return null;
    },

    async budget({ key, clone }) {
      const { ledger, state } = await registry.byKey(key);
      return budgetOf(state, cloneOf(state, clone), NOTHING_SPENT, ledger.nowMs());
    },

    suspend: ({ reason, ...ref }) =>
      registry.changeFor(ref, async ({ state }, _clone, commit) => {
        if (state.pause) return false;
        await commit({ type: "paused", pause: { cause: "model", reason } });
        return true;
      }),

    async exited({ crash, ...ref }) {
      await (await registry.byKey(ref.key)).recordExit(ref, crash);
      return null;
    },

    async jobEnded({ key, clone, id, mail }) {
      const swarm = await registry.byKey(key);
      await swarm.change(async (commit) => {
        if (!swarm.state.seen.has(id)) await commit({ type: "posted", id, to: [clone], mail });
      });
      await swarm.mail.deliver(cloneOf(swarm.state, clone));
      return null;
    },
  };
}
