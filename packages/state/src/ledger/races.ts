import { activeTopLevel, type CloneState, cloneOf, type SwarmState } from "./state.ts";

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

/** The clone whose result is the swarm's, if there is exactly one. A race counts as its winner. */
export function resultOwner(swarm: SwarmState): string | undefined {
  const all = activeTopLevel(swarm).map(({ spec }) => spec);
  const leads = all.filter(({ last }) => last);
  const names = new Set(
    (leads.length > 0 ? leads : all).map(({ name, race }) => swarm.races.get(race ?? "")?.winner ?? name),
  );
  return names.size === 1 ? [...names][0] : undefined;
}
