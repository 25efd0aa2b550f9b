import { randomUUID } from "node:crypto";
import { RoslinError, toFailure } from "@roslin/base";
import { isFromPerson, type Receipt, type Reply, type Target, type UserCalls } from "@roslin/protocol";
import { type CloneState, cloneOf, type SwarmState } from "@roslin/state";
import type { Client } from "./client.ts";
import { Run } from "./run.ts";

/** Sees to it that a swarm acts on what it was given, and says whether it had to be started for that. */
export type Waker = (receipt: Receipt) => Promise<boolean>;

/** Stores an instruction. With `now`, the reply under way is cut for it. */
export async function tell(client: Client, target: Target, text: string, now = false, wake?: Waker) {
  return delivered(client, await client.call("tell", { id: randomUUID(), ...target, text, now }), wake);
}

export async function reply(client: Client, target: Target, reply: Reply, question?: number, wake?: Waker) {
  return delivered(client, await client.call("reply", { id: randomUUID(), ...target, reply, question }), wake);
}

export async function spawn(
  client: Client,
  swarm: string,
  clone: Parameters<UserCalls["addClone"]>[0]["clone"],
  wake?: Waker,
) {
  return delivered(client, await client.call("addClone", { id: randomUUID(), swarm, clone }), wake);
}

/** Lets a swarm or a clone go on, in the background. */
export async function goOn(client: Client, target: Target): Promise<void> {
  await (await Run.resume(client, target, { detach: true })).detach();
}

/** Waits until the models of `clones` have all that people have told them so far, or cannot. Returns those that lack it. */
export async function awaitHearing(client: Client, swarm: string, clones: string[]): Promise<string[]> {
  const { key } = await client.call("find", { swarm });
  const before = await client.state(key);
  const told = new Map(clones.map((name) => [name, cloneOf(before, name).mail.findLastIndex(isFromPerson) + 1]));
  const lacks = ({ heard, spec }: CloneState) => heard < (told.get(spec.name) ?? 0);
  const isDeaf = ({ outcome, cursor, spec, held, release }: CloneState) =>
    held || release?.type === "paused" || (outcome !== null && cursor >= (told.get(spec.name) ?? 0));
  const lacking = (state: SwarmState) => clones.map((name) => cloneOf(state, name)).filter(lacks);
  const after = await client.stateWhen(key, (state) => state.rested || state.stalled || lacking(state).every(isDeaf));
  return lacking(after).map(({ spec }) => spec.name);
}

async function delivered<T extends Receipt>(
  client: Client,
  given: T,
  wake: Waker = (each) => inBackground(client, each),
) {
  const { needsHolder: _, ...receipt } = given;
  const woke = await wake(given).catch((error) => {
    const { code, message } = toFailure(error);
    const fix = `Mend that, and then: roslin resume ${given.swarm}`;
    throw new RoslinError(code, `That is stored, but ${given.swarm} could not be started. ${message}\n${fix}`, {
      cause: error,
    });
  });
  return { ...receipt, woke, resume: woke ? null : given.resume };
}

async function inBackground(client: Client, { swarm, needsHolder }: Receipt): Promise<boolean> {
  if (needsHolder && client.isLocal) await Run.wake(client, swarm);
  return needsHolder && client.isLocal;
}
