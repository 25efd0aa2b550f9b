import { hasCode, messageOf } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { activeTopLevel, type SwarmState } from "@roslin/state";
import { findRepository, headOf } from "@roslin/workspace";
import type { Delivered } from "../api/files.ts";
import { changedInPlace } from "./changed.ts";
import { summarizeChanges } from "./diff.ts";
import { pullFiles } from "./pull.ts";
import { PullHistory } from "./pull-history.ts";

export const ELSEWHERE = "it was not run from a folder of this machine";
const FORKED = "it is a fork, and its folder is kept for the results of the original";

/** Whether results that were meant for the user's folder or branch have not reached it. */
export function hasFailedToDeliver({ unapplied, withheld }: Delivered): boolean {
  return unapplied.length > 0 || (withheld !== null && withheld !== ELSEWHERE && withheld !== FORKED);
}

/** Hands back the results of a swarm that has come to rest, if it was sent from a folder of this machine. */
export async function deliver(session: Session, state: SwarmState): Promise<Delivered> {
  const { home } = session.context;
  const history = new PullHistory(home, state.key);
  const folder = history.folderOf(state.spec);
  const changes = await summarizeChanges(session, state);
  const { origin, check, branch } = state.spec.workspace;
  const passed = check && changes?.length ? check : null;
  const none: Delivered = { files: [], changes, passed, branches: [], unapplied: [], outputs: null, withheld: null };
  if (origin === null) return { ...none, files: changedInPlace(home, state) ?? [] };
  const withhold = (withheld: string) => (history.hasUnpulledResults(state) ? { ...none, withheld } : none);
  if (folder === null) return { ...none, withheld: ELSEWHERE };
  const unfinished = whyNotEndorsed(state);
  if (unfinished) return withhold(unfinished);
  if (state.spec.fork && branch === undefined) return withhold(FORKED);
  try {
    const moved = await whyMoved(session, state, folder);
    if (moved) return withhold(moved);
    const { written, branches, kept, outputs } = await pullFiles(session, { swarm: state.name }, {});
    return { ...none, files: written, branches, unapplied: kept, outputs };
  } catch (error) {
    // The swarm's outcome still has to be reported.
    if (hasCode(error, "unavailable")) throw error;
    return { ...none, withheld: messageOf(error) };
  }
}

/** A lead judges the work as a whole, so until it has succeeded, nothing is handed back unasked. */
function whyNotEndorsed(state: SwarmState): string | null {
  const leads = activeTopLevel(state).filter(({ spec }) => spec.last);
  if (leads.length === 0 || leads.some(({ outcome }) => outcome?.status === "succeeded")) return null;
  if (leads.every(({ outcome }) => outcome)) return "the lead did not succeed";
  return state.spec.workspace.mode === "isolated" ? "the lead has not finished" : null;
}

/** Results are for the branch that the user was on. */
async function whyMoved({ context: { env } }: Session, { spec: { workspace } }: SwarmState, folder: string) {
  const was = workspace.branch === undefined ? workspace.repository?.branch : null;
  const repository = was ? await findRepository(folder, env) : null;
  const now = repository && (await headOf(repository)).branch;
  return repository && now !== was ? `it began on the branch ${was}, and you are now on ${now ?? "no branch"}` : null;
}
