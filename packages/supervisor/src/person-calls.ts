import {
  type CloneState,
  type Handlers,
  type LedgerEvent,
  type PersonCalls,
  RoslinError,
  type SwarmState,
  sleep,
  subtree,
  summarize,
  type Target,
  topLevel,
  unsuccessful,
} from "@roslin/protocol";
import type { Nodes } from "./nodes.ts";
import { findClone, type Roster } from "./roster.ts";
import { crewOf } from "./rules/placement.ts";
import type { Swarm } from "./swarm.ts";

/** Within the time that a caller waits for an answer. It asks again after that. */
const REST_WAIT_MS = 5000;

export function personCalls(roster: Roster, nodes: Nodes): Handlers<PersonCalls> {
  const find = async (target: Target) => {
    const swarm = await roster.byName(target.swarm);
    const clone = target.clone === undefined ? null : findClone(swarm.state, target.clone);
    return { swarm, state: swarm.state, clone };
  };

  return {
    async run({ id, name, submission, holder = null }) {
      await nodes.refresh();
      const { state } = await roster.create(id, submission, name, holder);
      return { swarm: state.name, key: state.key };
    },

    list: () => roster.summaries(),

    async find(target) {
      const { state, clone } = await find(target);
      return { swarm: state.name, key: state.key, clone: clone?.spec.name ?? null };
    },

    async tell({ id, text, ...target }) {
      if (text.trim() === "") throw new RoslinError("bad_input", "There is nothing to tell: the text is empty.");
      const { swarm, state, clone } = await find(target);
      const lead = topLevel(state).filter(({ spec }) => spec.last);
      const receivers = clone ? [clone] : lead.length > 0 ? lead : topLevel(state);
      const to = names(receivers);
      const wasAsleep = await swarm.change(async (commit) => {
        const wouldWake = state.unfinished === 0 || (state.pause?.cause === "idle" && receivers.some(wakesForMail));
        if (state.seen.has(id)) return false;
        await commit({ type: "posted", id, to, mail: { type: "message", from: null, text } });
        return wouldWake;
      });
      for (const receiver of receivers) await swarm.post.deliver(receiver);
      return { swarm: state.name, clones: to, needsHolder: wasAsleep && state.local && state.pause !== null };
    },

    async pause({ id, reason, ...target }) {
      const { swarm, state } = await find(target);
      await swarm.change(async (commit) => {
        if (state.unfinished > 0 && state.pause?.cause !== "asked")
          await commit({ type: "paused", id, pause: { cause: "asked", reason } });
      });
      return { swarm: state.name };
    },

    async resume({ id, holder: offered = null, failed = false, limits = {}, model, debug, ...target }) {
      const { swarm, state, clone } = await find(target);
      await windingDown(swarm);
      await nodes.refresh();
      await swarm.change(async (commit) => {
        if (state.seen.has(id)) return;
        if (Object.keys(limits).length > 0) await commit({ type: "limited", clone: clone?.spec.name ?? null, limits });
        if (model) await commit({ type: "switched", clone: clone?.spec.name ?? null, model });
        if (failed) await commit(...retries(clone ? [clone] : topLevel(state)));
        // Whoever runs it goes on doing so. Of two commands that resume it at once, the second only follows.
        const holder = crewOf(state, nodes.live) ? state.holder : offered;
        if (state.unfinished > 0) await commit({ type: "resumed", id, holder, debug });
      });
      return { swarm: state.name, holder: state.holder };
    },

    async stop({ id, ...target }) {
      const { swarm, state, clone } = await find(target);
      const clones = await swarm.change(async (commit) => {
        if (state.seen.has(id)) return [];
        const members = (clone ? [clone] : topLevel(state)).flatMap((top) => subtree(state, top));
        const unfinished = members.filter((member) => !member.outcome);
        const events = stops(unfinished);
        await commit(...events, {
          type: "dropped",
          id,
          clones: names(members.filter(({ spec }) => spec.sandbox.keep)),
        });
        swarm.announce(events);
        return names(unfinished);
      });
      return { swarm: state.name, clones };
    },

    async remove(target) {
      const { swarm, state } = await find(target);
      await windingDown(swarm);
      await swarm.ledger.transact(() => {
        if (isInUse(state))
          throw new RoslinError("conflict", `${state.name} is running. Stop it first: roslin stop ${state.name}`);
        return roster.remove(swarm);
      });
      return { swarm: state.name, key: state.key };
    },
  };
}

function names(clones: CloneState[]): string[] {
  return clones.map((clone) => clone.spec.name);
}

function wakesForMail({ outcome, release }: CloneState): boolean {
  return outcome !== null || release?.type === "parked";
}

function isInUse(state: SwarmState): boolean {
  return !state.rested || summarize(state).kept;
}

function retries(clones: CloneState[]): LedgerEvent[] {
  return clones
    .filter(({ outcome }) => outcome && outcome.status !== "succeeded")
    .map(({ spec }) => ({ type: "reopened", clone: spec.name, why: "retry" }));
}

/** Children before their superiors, as for any ending. */
function stops(clones: CloneState[]): LedgerEvent[] {
  const outcome = unsuccessful("stopped", "a person stopped it");
  return clones
    .toReversed()
    .map(({ spec, round, mail }) => ({ type: "ended", clone: spec.name, round, cursor: mail.length, outcome }));
}

/** Lets a swarm that is pausing or ending come to rest, so that the command which ran it has seen that and left. */
async function windingDown({ state }: Swarm): Promise<void> {
  for (let waitedMs = 0; !state.rested && (state.pause || state.unfinished === 0); waitedMs += 20) {
    if (waitedMs >= REST_WAIT_MS)
      throw new RoslinError("unavailable", `${state.name} is still winding down. Try again.`);
    await sleep(20);
  }
}
