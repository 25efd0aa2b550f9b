import { availableParallelism } from "node:os";
import { RoslinError } from "@roslin/base";
import { Member, openHub, type Session } from "@roslin/daemon";
import { ALL_PERMISSIONS, isLabel, LABEL_RULE, type NodePolicy } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import { readAcceptFlag, wordsOfFlag } from "./accept.ts";
import type { JoinOptions } from "./api/roslin.ts";
import { Scheduler } from "./schedules/scheduler.ts";
import { sweepAll } from "./storage/sweep.ts";

/** The default number of slots for each core. A clone mostly waits for its model. */
const SLOTS_PER_CORE = 8;
const SWEEP_MS = 3_600_000;

/** Lends this machine to a cluster, and with `listen` makes it the hub. Meanwhile it runs its schedules, and sweeps. */
export async function joinCluster(
  session: Session,
  policy: NodePolicy,
  { roles = ["worker", "runner"], name, listen }: JoinOptions,
  writeReport: (swarm: string) => Promise<unknown>,
) {
  const hub = listen === undefined ? null : await openHub(session, listen);
  const member = await Member.join(session, roles, policy, name).catch(async (error) => {
    await hub?.close();
    throw error;
  });
  const scheduler = await Scheduler.start(session, writeReport).catch(async (error) => {
    await member.stop().finally(hub?.close);
    throw error;
  });
  // A sweep that fails is made again in an hour.
  const sweep = () => void sweepAll(session).catch(() => {});
  const sweeping = setInterval(sweep, SWEEP_MS);
  sweep();
  return {
    url: hub?.url ?? session.connection.url,
    /** For a hub, the URL of those who may only watch. */
    watchUrl: hub?.watchUrl,
    name: member.name,
    policy,
    drain: member.drain.bind(member),
    close() {
      clearInterval(sweeping);
      return Promise.all([scheduler.stop(), member.stop()])
        .then(() => {})
        .finally(hub?.close);
    },
  };
}

/** Each list may also be one text, with commas. */
export function readNodePolicy(
  env: Env,
  {
    listen,
    slots = SLOTS_PER_CORE * availableParallelism(),
    label = [],
    // While nobody else can reach the broker, every goal is this user's own.
    accept = listen === undefined && !env.ROSLIN_NATS_URL ? ["all"] : [],
  }: JoinOptions,
): NodePolicy {
  if (!Number.isInteger(slots) || slots < 0) throw new RoslinError("bad_input", "--slots takes a whole number.");
  const labels = wordsOfFlag(label);
  if (!labels.every(isLabel)) throw new RoslinError("bad_input", `A label is ${LABEL_RULE}.`);
  return { pool: true, slots, labels, accepts: readAcceptFlag(accept, ALL_PERMISSIONS) };
}
