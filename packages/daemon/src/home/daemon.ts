import { aborted, settlesWithin } from "@roslin/base";
import type { SupervisorControl } from "@roslin/protocol";
import { type Home, machineName, type ServiceContext, startService } from "@roslin/system";
import { keepAlive } from "../keep-alive.ts";
import { Broker } from "./broker.ts";
import { serveControlSocket } from "./control-socket.ts";

const ANSWER_MS = 5000;

export interface DaemonControl {
  /** Answers when clients can connect, or with false if another daemon has the lock. `program` is nats-server's path. */
  serve(request: { program: string }): boolean;
}

/**
 * Runs the broker and the supervisor of a home until its last client has left, and its notifications are sent. The
 * caller holds the lock.
 */
export async function runDaemon(
  home: Home,
  program: string,
  { env, log, signal }: ServiceContext,
  onReady: () => void,
) {
  const warn = (text: string) => log.warn(text);
  const broker = new Broker(home, program);
  const startSupervisor = () => {
    const service = startService<SupervisorControl>("supervisor", home, env);
    return {
      ...service,
      serve: () => service.call("serve", { connection: { url: broker.url }, name: machineName(), sole: true }),
    };
  };
  // Started first, so that it loads while the broker does.
  let current = startSupervisor();
  const keptBroker = keepAlive("broker", await broker.start(), () => broker.start(), warn);
  try {
    await current.serve();
    const restart = async () => {
      const supervisor = startSupervisor();
      current = supervisor;
      // A disk that was full for a moment leaves the broker running with its store switched off.
      await supervisor.serve().catch(() => Promise.all([supervisor.stop(), broker.stop()]));
      return supervisor;
    };
    const keptSupervisor = keepAlive("supervisor", current, restart, warn);
    // A supervisor that is restarting has the work that the last one had.
    let work: ReturnType<SupervisorControl["notifying"]> = null;
    const pending = async () => {
      const asked = current.call("notifying", null).then((answer) => {
        work = answer;
      });
      await settlesWithin(asked, ANSWER_MS);
      return work;
    };
    const { emptied } = await serveControlSocket(home, broker.url, pending);
    onReady();
    await Promise.race([emptied, aborted(signal)]);
    await keptSupervisor.stop();
  } finally {
    await keptBroker.stop();
  }
}
