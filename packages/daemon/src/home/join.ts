import { messageOf, RoslinError, sleep } from "@roslin/base";
import { diskFullError, MIN_FREE_BYTES, NATS_SERVER, obtain, serviceLog, startService } from "@roslin/system";
import type { Context } from "../context.ts";
import { loopbackEnvironment } from "../environment.ts";
import { connectToDaemon, type DaemonConnection } from "./control-socket.ts";
import type { DaemonControl } from "./daemon.ts";

const TIMEOUT_MS = 150_000;
const RETRY_MS = 50;

/** Becomes a client of the home's daemon, and starts one if there is none. */
export async function joinDaemon(context: Context): Promise<Omit<DaemonConnection, "closed">> {
  let daemon = await connectOrStart(context);
  let isLeaving = false;
  // If the daemon dies, its clients start another. The broker comes back on the same port, and NATS clients reconnect.
  const reconnecting = (async () => {
    for (await daemon.closed; !isLeaving; await daemon.closed) {
      daemon = await connectOrStart(context);
      if (isLeaving) await daemon.leave();
    }
  })().catch((error) => context.progress(`The local stack has stopped, and cannot be restarted: ${messageOf(error)}`));
  return {
    brokerUrl: daemon.brokerUrl,
    async leave() {
      isLeaving = true;
      await daemon.leave();
      await reconnecting;
    },
  };
}

async function connectOrStart({ home, env, progress }: Context): Promise<DaemonConnection> {
  for (const untilMs = performance.now() + TIMEOUT_MS; performance.now() < untilMs; ) {
    const answer = await connectToDaemon(home);
    if (typeof answer !== "string") return answer;
    if (answer === "absent") {
      home.folder();
      const full = diskFullError(home, MIN_FREE_BYTES.toStart);
      if (full) throw full;
      const program = await obtain(NATS_SERVER, env, progress);
      const daemon = startService<DaemonControl>("daemon", home, loopbackEnvironment(env));
      if (await daemon.call("serve", { program }).finally(daemon.abandon)) continue;
    }
    await sleep(answer === "absent" ? RETRY_MS * 4 : RETRY_MS);
  }
  throw new RoslinError(
    "unavailable",
    `The daemon of ${home.path} does not answer. Its log is ${serviceLog(home, "daemon")}.`,
  );
}
