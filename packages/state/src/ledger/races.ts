import { type CloneState, cloneOf, type SwarmState } from "./state.ts";

/** The clone that has won the race which this one is in, if that is another. */
export function beatenBy({ races }: SwarmState, { spec }: CloneState): string | null {
  const winner = races.get(spec.race ?? "")?.winner ?? null;
  return winner === spec.name ? null : winner;
}

/** Whether this clone's lack of success does not count: a rival has won, or still may. */
export function hasRivalLeft(swarm: SwarmState, clone: CloneState): boolean {
  const rivals = swarm.races.get(clone.spec.race ?? "")?.racers ?? [];
  return beatenBy(swarm, clone) !== null || rivals.some((name) => !cloneOf(swarm, name).outcome);
}
