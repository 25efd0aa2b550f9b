import type { Session } from "@roslin/daemon";
import type { Target } from "@roslin/protocol";
import { diffPatch, diffStat, narrowSpan, netChange } from "@roslin/workspace";
import { changesOf } from "../files/diff.ts";
import { pathsChangedBy } from "./edits.ts";
import { Observation } from "./observation.ts";

/** What a swarm or a clone has changed, as a list and as a patch. */
export async function patchOf(session: Session, target: Target) {
  const { swarm, clone, state } = await session.find(target);
  const isShared = state.spec.workspace.mode === "shared";
  const { store, spans } = await changesOf(session, state, isShared ? null : clone);
  const paths =
    isShared && clone !== null ? await pathsChangedBy(session, await Observation.open(session, swarm), clone) : null;
  const span = await narrowSpan(store, await netChange(store, spans), paths);
  const [files, bytes] = await Promise.all([diffStat(store, span), diffPatch(store, span)]);
  return { swarm, files, bytes };
}
