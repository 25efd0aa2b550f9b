import type { Handlers, PersonCalls } from "@roslin/protocol";
import type { Nodes } from "../nodes.ts";
import type { Roster } from "../roster.ts";
import { courseCalls } from "./course.ts";
import { talkCalls } from "./talk.ts";

export function personCalls(roster: Roster, nodes: Nodes): Handlers<PersonCalls> {
  return {
    async run({ id, name, submission, holder = null }) {
      await nodes.refresh();
      const { state } = await roster.create(id, submission, name, holder);
      return { swarm: state.name, key: state.key };
    },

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
