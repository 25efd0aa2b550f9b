import type { Session } from "@roslin/daemon";
import type { Span, Target } from "@roslin/protocol";
import { ownChanges, type SwarmState } from "@roslin/state";
import { diffPatch, diffStat, narrowSpan, netChange, type Store } from "@roslin/workspace";
import { changesOf } from "../files/diff.ts";
import { storeOf } from "../files/send.ts";
import { readSteps, requireClone, requireSteps, stepAt } from "../history/steps.ts";
import { pathsChangedBy } from "./edits.ts";
import { Observation } from "./observation.ts";

interface Change {
  store: Store;
  span: Span;
}

/** What a swarm or a clone has changed, or one step of a clone, as a list and as a patch. */
export async function patchOf(session: Session, target: Target, at?: number) {
  const { swarm, clone, state } = await session.find(target);
  const { store, span } = await (at === undefined
    ? wholeChange(session, state, clone)
    : changeAt(session, state, clone, at));
  const [files, bytes] = await Promise.all([diffStat(store, span), diffPatch(store, span)]);
  return { swarm, files, bytes };
}

async function wholeChange(session: Session, state: SwarmState, clone: string | null): Promise<Change> {
  const isShared = state.spec.workspace.mode === "shared";
  const { store, spans } = await changesOf(session, state, isShared ? null : clone);
  const paths =
    isShared && clone !== null
      ? await pathsChangedBy(session, await Observation.open(session, state.name), clone)
      : null;
  return { store, span: await narrowSpan(store, await netChange(store, spans), paths) };
}

async function changeAt(session: Session, state: SwarmState, named: string | null, at: number): Promise<Change> {
  requireSteps(state);
  const clone = requireClone(state, named);
  const step = stepAt(await readSteps(session, state, clone), clone, at);
  const store = storeOf(session, state.key);
  return { store, span: await netChange(store, ownChanges(step)) };
}
