import type { SwarmSpec } from "@roslin/protocol";
import { applyToLedger } from "@roslin/state";

/**
 * The clones that a swarm of this goal begins with. A list that is read later counts as one, under its group's name.
 */
export function namesAtStart(spec: SwarmSpec): string[] {
  const swarm = applyToLedger(null, { type: "created", key: "", name: "", spec, swarmHost: null, atMs: 0 });
  const unlisted = [...swarm.groups].flatMap(([name, { members }]) => (members.size === 0 ? name : []));
  return [...new Set([...swarm.spec.clones.map(({ name }) => name), ...unlisted])];
}
