import { grouped, plural } from "@roslin/base";
import { type Handlers, MAX_CLONES, type SwarmCalls, unsuccessful } from "@roslin/protocol";
import { pipelinesOf, type SwarmState } from "@roslin/state";
import { newItems } from "../only-new.ts";
import type { SwarmRegistry } from "../registry.ts";

export function listCalls(registry: SwarmRegistry): Handlers<Pick<SwarmCalls, "listed">> {
  return {
    async listed({ list, ...ref }) {
      const { state } = await registry.byKey(ref.key);
      const name = ref.clone;
      const done = state.groups.get(name)?.spec.onlyNew
        ? await registry.doneBefore(state.spec, ref.key)
        : new Set<string>();
      return registry.changeFor(ref, async (_swarm, { round, placement }, commit) => {
        const id = `${ref.key}/${name}/list/${round}`;
        // A process of a past round has read a result that is out of date, and its outcome will be ignored.
        if (!state.seen.has(id) && placement?.round === round) {
          if ("faults" in list) return unsuccessful("failed", list.faults);
          const items = newItems(state, name, list.items, done);
          if (clonesWith(state, name, items.length) > MAX_CLONES)
            return unsuccessful(
              "failed",
              `its list would take the swarm past ${grouped(MAX_CLONES)} clones. Split the work`,
            );
          await commit({ type: "listed", id, group: name, items, leftOut: list.items.length - items.length });
        }
        const { items, spec } = state.groups.get(name) ?? {};
        const old = spec?.leftOut ? `, besides ${grouped(spec.leftOut)} that earlier runs have done` : "";
        return {
          status: "succeeded",
          result: `${plural(items?.length ?? 0, "item")} to do${old}`,
          reason: null,
          checked: false,
        };
      });
    },
  };
}

/** How many top-level clones the swarm would have if this list had `count` items. */
function clonesWith(swarm: SwarmState, list: string, count: number): number {
  const stages = pipelinesOf(swarm).find(([first]) => first?.spec.name === list) ?? [];
  const more = stages.map(({ spec, members }) => (count - members.size) * (spec.patterns?.length ?? 1));
  return more.reduce((a, b) => a + b, swarm.spec.clones.length);
}
