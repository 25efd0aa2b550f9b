import { RoslinError, sleep } from "@roslin/base";
import { type Handlers, type LedgerEvent, permissionsFor, type UserCalls, unsuccessful } from "@roslin/protocol";
import {
  activeTopLevel,
  beatenBy,
  type CloneState,
  namesOf,
  type SwarmState,
  subtree,
  summarize,
  topLevel,
  whyStalled,
} from "@roslin/state";
import type { Nodes } from "../nodes.ts";
import type { Outbox } from "../notifications/outbox.ts";
import type { SwarmRegistry } from "../registry.ts";
import { withDefaultTokens } from "../rules/admission.ts";
import { lacksCaller, lacksHost } from "../rules/placement.ts";
import { revisions } from "../rules/revision.ts";
import type { Swarm } from "../swarm.ts";

/** Shorter than a caller's request timeout, after which it asks again. */
const REST_WAIT_MS = 5000;

type LifecycleCalls = Pick<UserCalls, "pause" | "pauseIfStalled" | "wake" | "resume" | "stop" | "remove">;

/** The calls by which a user pauses, resumes, revises, stops or removes a swarm. */
export function lifecycleCalls(registry: SwarmRegistry, nodes: Nodes, outbox: Outbox): Handlers<LifecycleCalls> {
  return {
    async pause({ id, reason, ...target }) {
      const { swarm, state, clone } = await registry.find(target);
      const clones = await swarm.change(async (commit) => {
        const unfinished = namesOf(membersOf(state, clone).filter(({ outcome }) => !outcome));
        if (unfinished.length === 0 || state.seen.has(id)) return unfinished;
        if (clone) await commit({ type: "held", id, clones: unfinished });
        else if (state.pause?.cause !== "asked")
          await commit({ type: "paused", id, pause: { cause: "asked", reason } });
        return unfinished;
      });
      return { swarm: state.name, clones };
    },

    async pauseIfStalled(target) {
      const { swarm, state } = await registry.find(target);
      await swarm.change(async (commit) => {
        if (state.stalled)
          await commit({ type: "paused", pause: { cause: "idle", reason: whyStalled(state), isStall: true } });
      });
      return null;
    },

    async wake({ swarmHost, ...target }) {
      const { swarm, state } = await registry.find(target);
      await waitUntilRested(swarm);
      await nodes.refresh();
      await swarm.change(async (commit) => {
        const isAsleep = state.pause?.cause === "idle" || state.pause?.cause === "lost";
        if (isAsleep && lacksHost(state, nodes.live)) await commit({ type: "resumed", swarmHost });
      });
      return { swarmHost: state.swarmHost };
    },

    async resume({
      id,
      swarmHost: offered = null,
      caller,
      failed = false,
      limits = {},
      model,
      debug,
      effort,
      revision: given,
      rebase,
      sample: size,
      notify,
      ...target
    }) {
      const { swarm, state, clone } = await registry.find(target);
      const name = clone?.spec.name;
      if (given?.type === "file") await registry.store(state.key, given.blobs);
      const revision = given?.type === "file" ? { ...given, spec: await registry.newWorkOf(given.spec, state) } : given;
      await waitUntilRested(swarm);
      await nodes.refresh();
      if (notify) await outbox.subscribe(state.key, notify, state);
      await swarm.change(async (commit) => {
        if (state.seen.has(id)) return;
        const wasAtRest = state.rested;
        // A sample that was interrupted, or is tried again, goes on as a sample.
        const isAccepted = state.pause?.isSample && !clone && !revision && !failed && !model;
        const sample = size ?? (isAccepted || state.unfinished === 0 ? null : undefined);
        if (caller === undefined && lacksCaller(state, nodes.live) && (state.unfinished > 0 || failed || revision)) {
          const fix = "Resume it from a program that gives it those again.";
          throw new RoslinError(
            "conflict",
            `${state.name} has tools or refinements that are a program's functions. ${fix}`,
          );
        }
        if (revision) await commit(...revisions(state, clone, revision));
        if (Object.keys(limits).length > 0)
          await commit({
            type: "limited",
            clone: name ?? null,
            limits: name ? limits : withDefaultTokens(state, limits),
          });
        if (model) await commit({ type: "switched", clone: name ?? null, model });
        if (rebase && wasAtRest && rebase.onto === state.mergeQueue.head) {
          const { onto: _onto, ...sent } = rebase;
          await commit({ type: "rebased", ...sent });
        }
        if (failed) await commit(...retries(state, clone ? [clone] : activeTopLevel(state)));
        if (state.unfinished === 0) return;
        if (clone && (state.pause?.cause === "asked" || state.pause?.cause === "lost")) {
          // The whole swarm was paused, and the user has resumed only part of it, so the rest are held.
          await commit({ type: "held", clones: namesOf(membersOf(state, null).filter(({ outcome }) => !outcome)) });
        }
        // A swarm keeps a swarm host that is still alive. Of two commands that resume it at once, the second only
        // follows.
        const swarmHost = lacksHost(state, nodes.live) ? offered : state.swarmHost;
        const notifyNeeds = notify && permissionsFor(notify);
        await commit({ type: "resumed", id, swarmHost, caller, clone: name, debug, effort, sample, notifyNeeds });
      });
      return { swarm: state.name, swarmHost: state.swarmHost };
    },

    async stop({ id, ...target }) {
      const { swarm, state, clone } = await registry.find(target);
      const clones = await swarm.change(async (commit) => {
        if (state.seen.has(id)) return [];
        const members = membersOf(state, clone);
        const unfinished = members.filter((member) => !member.outcome);
        const events = stops(unfinished);
        await commit(...events, {
          type: "dropped",
          id,
          clones: namesOf(members.filter(({ spec }) => spec.sandbox.keep)),
        });
        swarm.logs.add(events);
        return namesOf(unfinished);
      });
      return { swarm: state.name, clones };
    },

    async remove(target) {
      const found = registry.resolve(target.swarm);
      if (await registry.isDamaged(found.swarm)) return registry.remove(found).then(() => found);
      const { swarm, state } = await registry.find({ swarm: found.swarm });
      await waitUntilRested(swarm);
      await swarm.ledger.transact(() => {
        if (isInUse(state))
          throw new RoslinError("conflict", `${state.name} is running. Stop it first: roslin stop ${state.name}`);
        return registry.remove(found);
      });
      return found;
    },
  };
}

/** A clone and those below it, or with null the whole swarm. */
function membersOf(state: SwarmState, clone: CloneState | null): CloneState[] {
  return (clone ? [clone] : topLevel(state)).flatMap((top) => subtree(state, top));
}

function isInUse(state: SwarmState): boolean {
  return !state.rested || summarize(state).kept;
}

function retries(state: SwarmState, clones: CloneState[]): LedgerEvent[] {
  return clones
    .filter(({ outcome }) => outcome && outcome.status !== "succeeded")
    .filter((clone) => beatenBy(state, clone) === null)
    .map(({ spec }) => ({ type: "reopened", clone: spec.name, why: "retry" }));
}

/** Children are ended before their superiors, as in any ending. */
function stops(clones: CloneState[]): LedgerEvent[] {
  const outcome = unsuccessful("stopped", "a person stopped it");
  return clones
    .toReversed()
    .map(({ spec, round, mail }) => ({ type: "ended", clone: spec.name, round, cursor: mail.length, outcome }));
}

/** Lets a swarm that is pausing or ending come to rest, so that the command which ran it has seen that and left. */
async function waitUntilRested({ state }: Swarm): Promise<void> {
  for (let waitedMs = 0; !state.rested && (state.pause || state.unfinished === 0); waitedMs += 20) {
    if (waitedMs >= REST_WAIT_MS)
      throw new RoslinError("unavailable", `${state.name} is still winding down. Try again.`);
    await sleep(20);
  }
}
