import { messageOf, RoslinError, sleep } from "@roslin/base";
import type { Connection } from "@roslin/protocol";
import { lackOfRoom, NATS_SERVER, obtain, plainEnvironment, ROOM, serviceLog, startService } from "@roslin/system";
import { connectionIn } from "../cluster/connection.ts";
import type { Context } from "../context.ts";
import { knock, type Visit } from "./door.ts";
import type { KeeperControl } from "./keep.ts";

const PATIENCE_MS = 150_000;
const RETRY_MS = 50;

export interface Stack {
  connection: Connection;
  /** The stack is this home's own, and not a cluster that ROSLIN_NATS_URL names. */
  isLocal: boolean;
  leave(): Promise<void>;
}

/** The cluster that the environment names, or else this home's own stack, which is started if need be. */
export async function joinStack(context: Context): Promise<Stack> {
  if (context.env.ROSLIN_NATS_URL)
    return { connection: await connectionIn(context), isLocal: false, leave: async () => {} };

  let visit = await enter(context);
  let isLeaving = false;
  // If the keeper dies, its guests start another. The broker comes back on the same port, and clients reconnect.
  const staying = (async () => {
    for (await visit.closed; !isLeaving; await visit.closed) {
      visit = await enter(context);
      if (isLeaving) await visit.leave();
    }
  })().catch((error) => context.progress(`The local stack has stopped, and cannot be restarted: ${messageOf(error)}`));
  return {
    connection: { url: visit.brokerUrl },
    isLocal: true,
    async leave() {
      isLeaving = true;
      await visit.leave();
      await staying;
    },
  };
}

async function enter({ home, env, progress }: Context): Promise<Visit> {
  for (const untilMs = performance.now() + PATIENCE_MS; performance.now() < untilMs; ) {
    const answer = await knock(home);
    if (typeof answer !== "string") return answer;
    if (answer === "absent") {
      home.folder();
      const lack = lackOfRoom(home, ROOM.toStart);
      if (lack) throw lack;
      const settings = { program: await obtain(NATS_SERVER, env, progress) };
      // It and its supervisor use only loopback, and reading certificates would double the time that they take to start.
      const keeper = startService<KeeperControl>("keeper", home, {
        ...plainEnvironment(env),
        NODE_EXTRA_CA_CERTS: undefined,
      });
      if (await keeper.call("keep", settings).finally(keeper.abandon)) continue;
    }
    await sleep(answer === "absent" ? RETRY_MS * 4 : RETRY_MS);
  }
  throw new RoslinError(
    "unavailable",
    `The keeper of ${home.path} does not answer. Its log is ${serviceLog(home, "keeper")}.`,
  );
}
