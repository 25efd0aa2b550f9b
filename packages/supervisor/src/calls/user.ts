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
      const found = registry.resolve(target.swarm);
      if (target.clone === undefined || (await registry.isDamaged(found.swarm)))
        return { ...found, clone: target.clone ?? null };
      const { clone } = await registry.find(target);
      return { ...found, clone: clone?.spec.name ?? null };
    },

    ...instructionCalls(registry),
    ...lifecycleCalls(registry, nodes, outbox),
  };
}
