import { aborted } from "@roslin/base";
import type { SupervisorControl } from "@roslin/protocol";
import { type Home, machineName, type ServiceContext, startService } from "@roslin/system";
import { keepAlive } from "../keep-alive.ts";
import { Broker } from "./broker.ts";
import { serveControlSocket } from "./control-socket.ts";

export interface DaemonControl {
  /** Answers when clients can connect, or with false if another daemon has the lock. `program` is nats-server's path. */
  serve(request: { program: string }): boolean;
}

/** Runs the broker and the supervisor of a home until its last client has left. The caller holds the lock. */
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
  const first = startSupervisor();
  const keptBroker = keepAlive("broker", await broker.start(), () => broker.start(), warn);
  try {
    await first.serve();
    const restart = async () => {
      const supervisor = startSupervisor();
      // A disk that was full for a moment leaves the broker running with its store switched off.
      await supervisor.serve().catch(() => Promise.all([supervisor.stop(), broker.stop()]));
      return supervisor;
    };
    const keptSupervisor = keepAlive("supervisor", first, restart, warn);
    const { emptied } = await serveControlSocket(home, broker.url);
    onReady();
    await Promise.race([emptied, aborted(signal)]);
    await keptSupervisor.stop();
  } finally {
    await keptBroker.stop();
  }
}
