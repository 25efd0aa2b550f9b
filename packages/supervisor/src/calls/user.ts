import { type Handlers, permissionsFor, type UserCalls } from "@roslin/protocol";
import { keyFor } from "@roslin/system";
import type { Nodes } from "../nodes.ts";
import type { Outbox } from "../notifications/outbox.ts";
import type { SwarmRegistry } from "../registry.ts";
import type { Schedules } from "../schedules/schedules.ts";
import { instructionCalls } from "./instructions.ts";
import { lifecycleCalls } from "./lifecycle.ts";

export function userCalls(
  registry: SwarmRegistry,
  nodes: Nodes,
  outbox: Outbox,
  schedules: Schedules,
): Handlers<UserCalls> {
  const adopt: Handlers<UserCalls>["adopt"] = async ({ id, name, records }) => {
    const { state } = await registry.create(id, records, name);
    return { swarm: state.name, key: state.key };
  };
  return {
    async run({ id, name, submission: { spec: whole, blobs }, swarmHost = null, caller, notify }) {
      const key = keyFor(id);
      const [spec] = await Promise.all([registry.newWorkOf(whole, null), nodes.refresh(), registry.store(key, blobs)]);
      const notifyNeeds = notify && permissionsFor(notify);
      const created = await adopt({
        id,
        name,
        records: [{ type: "created", key, name: "", spec, swarmHost, caller, notifyNeeds, atMs: Date.now() }],
      });
      if (notify) await outbox.subscribe(key, notify, null);
      return created;
    },
    adopt,

    async nodes() {
      await nodes.refresh();
      return nodes.views();
    },

    list: () => registry.summaries(),

    keys: () =>
      Object.fromEntries([...registry.keys(), ...schedules.all.map(({ name, key }) => [`schedule ${name}`, key])]),

    async find(target) {
      const damaged = await registry.damaged(target.swarm);
      if (damaged) return { ...damaged, clone: target.clone ?? null };
      const { state, clone } = await registry.find(target);
      return { swarm: state.name, key: state.key, clone: clone?.spec.name ?? null };
    },

    ...instructionCalls(registry),
    ...lifecycleCalls(registry, nodes, outbox),
  };
}
