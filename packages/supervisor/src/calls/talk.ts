import { RoslinError } from "@roslin/base";
import { type Handlers, type LedgerEvent, needsCaller, type Receipt, type UserCalls } from "@roslin/protocol";
import {
  activeTopLevel,
  beatenBy,
  type CloneState,
  isLocal,
  leadOf,
  namesOf,
  resumeCommand,
  type SwarmState,
} from "@roslin/state";
import type { Roster } from "../roster.ts";
import { hasWork } from "../rules/placement.ts";
import { askerFor } from "../rules/questions.ts";
import { enlistedSpec } from "../rules/spawning.ts";
import type { Swarm } from "../swarm.ts";

/** The calls by which a person gives a swarm something to do. */
export function talkCalls(roster: Roster): Handlers<Pick<UserCalls, "tell" | "cancelTurn" | "reply" | "addClone">> {
  return {
    async tell({ id, text, now, ...target }) {
      if (text.trim() === "") throw new RoslinError("bad_input", "There is nothing to tell: the text is empty.");
      const { swarm, state, clone } = await roster.find(target);
      const one = clone ?? leadOf(state);
      const receivers = one ? [one] : audienceOf(state);
      const to = namesOf(receivers);
      const mail = { type: "message" as const, from: null, text, now };
      return { ...(await give(swarm, id, () => ({ type: "posted", id, to, mail }), receivers)), clones: to };
    },

    async cancelTurn({ id, ...target }) {
      const { swarm, state } = await roster.find(target);
      const lead = leadOf(state);
      if (!lead?.spec.isChat) throw new RoslinError("conflict", `${state.name} is not a chat.`);
      const mail = { type: "hush" as const, from: null };
      await give(swarm, id, () => ({ type: "posted", id, to: [lead.spec.name], mail }), [lead]);
      return null;
    },

    async reply({ id, question, reply, ...target }) {
      if (reply.type === "answered" && reply.text.trim() === "")
        throw new RoslinError("bad_input", "The answer is empty.");
      const { swarm, state, clone } = await roster.find(target);
      const answered = () => ({ type: "answered" as const, id, clone: askerFor(state, clone, reply, question), reply });
      const receipt = await give(swarm, id, answered);
      const closed = state.replies.get(id);
      if (!closed) throw new RoslinError("conflict", "That id belongs to another request.");
      return { ...receipt, ...closed };
    },

    async addClone({ id, clone, ...target }) {
      const { swarm, state } = await roster.find(target);
      const receipt = await give(swarm, id, () => ({ type: "enlisted", id, spec: enlistedSpec(state, clone) }));
      return { ...receipt, clone: clone.name };
    },
  };
}

/** With no single lead: those that race to be it, or else every clone, except any that has lost a race. */
function audienceOf(state: SwarmState): CloneState[] {
  const all = activeTopLevel(state).filter((clone) => beatenBy(state, clone) === null);
  return all.some(({ spec }) => spec.last) ? all.filter(({ spec }) => spec.last) : all;
}

/** Records the event, once for each id, and resolves when the mail of `receivers` is in their mailboxes. */
async function give(
  swarm: Swarm,
  id: string,
  event: () => LedgerEvent,
  receivers: CloneState[] = [],
): Promise<Receipt> {
  const { state } = swarm;
  const wasAsleep = await swarm.change(async (commit) => {
    const isAsleep = state.unfinished === 0 || state.pause?.cause === "idle";
    if (!state.seen.has(id)) await commit(event());
    return isAsleep;
  });
  for (const receiver of receivers) await swarm.post.deliver(receiver);
  const needsHost =
    wasAsleep && isLocal(state) && !needsCaller(state.spec) && state.pause !== null && hasWork(state, Date.now());
  return { swarm: state.name, needsHost, resume: resumeCommand(state) };
}
