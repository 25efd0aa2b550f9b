import { RoslinError } from "@roslin/base";
import {
  type Handlers,
  type LedgerEvent,
  type Mail,
  needsCaller,
  type Receipt,
  type UserCalls,
} from "@roslin/protocol";
import { type CloneState, isLocal, leadOf, namesOf, receiversOf, resumeCommand } from "@roslin/state";
import type { SwarmRegistry } from "../registry.ts";
import { hasWork } from "../rules/placement.ts";
import { askerFor } from "../rules/questions.ts";
import { addedSpec } from "../rules/spawning.ts";
import type { Swarm } from "../swarm.ts";

/** The calls by which a user gives a swarm something to do. */
export function instructionCalls(
  registry: SwarmRegistry,
): Handlers<Pick<UserCalls, "tell" | "cancelTurn" | "compact" | "reply" | "addClone">> {
  const postToChat = async (id: string, name: string, mail: Mail) => {
    const { swarm, state } = await registry.find({ swarm: name });
    const lead = leadOf(state);
    if (!lead?.spec.isChat) throw new RoslinError("conflict", `${state.name} is not a chat.`);
    await submit(swarm, id, () => ({ type: "posted", id, to: [lead.spec.name], mail }), [lead]);
    return null;
  };
  return {
    async tell({ id, text, now, ...target }) {
      if (text.trim() === "") throw new RoslinError("bad_input", "There is nothing to tell: the text is empty.");
      const { swarm, state, clone } = await registry.find(target);
      if (clone?.spec.lists)
        throw new RoslinError("bad_input", `${clone.spec.name} is a list. Name one of its clones.`);
      const receivers = clone ? [clone] : receiversOf(state);
      const to = namesOf(receivers);
      const mail = { type: "message" as const, from: null, text, now };
      return { ...(await submit(swarm, id, () => ({ type: "posted", id, to, mail }), receivers)), clones: to };
    },

    cancelTurn: ({ id, swarm }) => postToChat(id, swarm, { type: "hush", from: null }),

    compact: ({ id, swarm, clear }) => postToChat(id, swarm, { type: "compact", clear }),

    async reply({ id, question, reply, ...target }) {
      if (reply.type === "answered" && reply.text.trim() === "")
        throw new RoslinError("bad_input", "The answer is empty.");
      const { swarm, state, clone } = await registry.find(target);
      const answered = () => ({ type: "answered" as const, id, clone: askerFor(state, clone, reply, question), reply });
      const receipt = await submit(swarm, id, answered);
      const closed = state.replies.get(id);
      if (!closed) throw new RoslinError("conflict", "That id belongs to another request.");
      return { ...receipt, ...closed };
    },

    async addClone({ id, clone, ...target }) {
      const { swarm, state } = await registry.find(target);
      const receipt = await submit(swarm, id, () => ({ type: "enlisted", id, spec: addedSpec(state, clone) }));
      return { ...receipt, clone: clone.name };
    },
  };
}

/** Records the event, once for each id, and resolves when the mail of `receivers` is in their mailboxes. */
async function submit(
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
  for (const receiver of receivers) await swarm.mail.deliver(receiver);
  const needsHost =
    wasAsleep && isLocal(state) && !needsCaller(state.spec) && state.pause !== null && hasWork(state, Date.now());
  return { swarm: state.name, needsHost, resume: resumeCommand(state) };
}
