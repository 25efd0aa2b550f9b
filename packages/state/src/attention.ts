import type { Pause } from "@roslin/protocol";
import { beatenBy } from "./ledger/races.ts";
import { activeTopLevel, type CloneState, cloneOf, leadOf, type SwarmState } from "./ledger/state.ts";
import { raisedLimit } from "./ledger/views.ts";

// What in a swarm needs a user, and what the user's next action would do to it.

/** A limit that has paused a swarm or a clone. */
export interface ReachedLimit {
  /** The clone that set it, or null for the swarm. */
  owner: string | null;
  /** Its name and a higher value, as `--limit` takes them. */
  key: string;
  suggested: string;
  reason: string;
}

/** The limit behind a pause, with the value that the CLI's advice gives for it. */
export function reachedLimit(pause: Pause | null): ReachedLimit | null {
  if (!pause?.limit) return null;
  return { owner: pause.limit.owner, ...raisedLimit(pause.limit), reason: pause.reason };
}

/** Whether `resume --failed` would reopen this clone, and anything would still take its outcome. */
export function canRetry(swarm: SwarmState, clone: CloneState): boolean {
  const { outcome, spec, parent } = clone;
  if (!outcome || outcome.status === "succeeded" || spec.removed || beatenBy(swarm, clone) !== null) return false;
  return parent === null || !cloneOf(swarm, parent).outcome;
}

/**
 * Who gets an instruction to the whole swarm: the lead, or the clones that race to be it, or else all top-level clones.
 * One that has lost a race is left out, and so is one whose reply would replace a list.
 */
export function receiversOf(swarm: SwarmState): CloneState[] {
  const lead = leadOf(swarm);
  if (lead) return [lead];
  const hasMadeList = ({ spec, outcome }: CloneState) => spec.lists || (spec.feeds && outcome?.status === "succeeded");
  const all = activeTopLevel(swarm).filter((clone) => !hasMadeList(clone) && beatenBy(swarm, clone) === null);
  return all.some(({ spec }) => spec.last) ? all.filter(({ spec }) => spec.last) : all;
}
