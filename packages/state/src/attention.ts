import type { Pause } from "@roslin/protocol";
import { beatenBy, hasRivalLeft } from "./ledger/races.ts";
import { activeTopLevel, type CloneState, cloneOf, leadOf, lineage, type SwarmState } from "./ledger/state.ts";
import { resumeCommand } from "./ledger/views.ts";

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
export function reachedLimit(swarm: SwarmState, pause: Pause | null): ReachedLimit | null {
  if (!pause?.limit) return null;
  const command = resumeCommand({ ...swarm, pause: { ...pause, cause: "limit" } }) ?? "";
  const [, key = "", suggested = ""] = /--limit (\w+)=(.+)$/.exec(command) ?? [];
  return { owner: pause.limit.owner, key, suggested, reason: pause.reason };
}

/**
 * Whether a clone has failed, and that matters. It does not if the clone, or one above it, is optional, is no longer in
 * the goal, has a rival that has won or still may, or has succeeded all the same.
 */
export function isRealFailure(swarm: SwarmState, clone: CloneState): boolean {
  const excuses = (each: CloneState) =>
    each.spec.optional || each.spec.removed || each.outcome?.status === "succeeded" || hasRivalLeft(swarm, each);
  return clone.outcome?.status === "failed" && !lineage(swarm, clone).some(excuses);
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
