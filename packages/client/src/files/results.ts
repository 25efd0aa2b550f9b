import type { Session } from "@roslin/daemon";
import { isBranchPerClone, type Snapshot } from "@roslin/protocol";
import { applyToJournal, cloneOf, emptyJournal, type Landing, type MergeQueue, type SwarmState } from "@roslin/state";

export type CloneLanding = Extract<Landing, { clone: string }>;

/** The queues whose heads are a swarm's results: its one, or with a branch for each clone, one for each. */
export function resultQueues({ spec, mergeQueue, branchQueues }: SwarmState): MergeQueue[] {
  return isBranchPerClone(spec.workspace) ? [...branchQueues.values()] : [mergeQueue];
}

/** The clones' work that has landed in these queues, oldest first. */
export function landedWork(queues: MergeQueue[]): CloneLanding[] {
  return queues.flatMap(({ landings }) => landings.filter((landing) => landing.clone !== null));
}

/** An isolated clone's files as they last were, or null if it has none. */
export async function latestSnapshotOf(session: Session, state: SwarmState, clone: string): Promise<Snapshot | null> {
  const journal = emptyJournal();
  for await (const record of session.bus.journal(state.key, clone).read()) applyToJournal(journal, record);
  return cloneOf(state, clone).outcome?.snapshot ?? journal.copy.snapshot;
}
