import type { Handlers, UserCalls } from "@roslin/protocol";
import { keyFor } from "@roslin/system";
import type { Nodes } from "../nodes.ts";
import type { Roster } from "../roster.ts";
import { courseCalls } from "./course.ts";
import { talkCalls } from "./talk.ts";

export function personCalls(roster: Roster, nodes: Nodes): Handlers<UserCalls> {
  const adopt: Handlers<UserCalls>["adopt"] = async ({ id, name, records }) => {
    const { state } = await roster.create(id, records, name);
    return { swarm: state.name, key: state.key };
  };
  return {
    async run({ id, name, submission: { spec, blobs }, swarmHost = null, caller }) {
      const key = keyFor(id);
      await Promise.all([nodes.refresh(), roster.store(key, blobs)]);
      return adopt({
        id,
        name,
        records: [{ type: "created", key, name: "", spec, swarmHost, caller, atMs: Date.now() }],
      });
    },
    adopt,

    async nodes() {
      await nodes.refresh();
      return nodes.views();
    },

    list: () => roster.summaries(),

    async find(target) {
      const damaged = await roster.damaged(target.swarm);
      if (damaged) return { ...damaged, clone: target.clone ?? null };
      const { state, clone } = await roster.find(target);
      return { swarm: state.name, key: state.key, clone: clone?.spec.name ?? null };
    },

    ...talkCalls(roster),
    ...courseCalls(roster, nodes),
  };
}
