import { aborted } from "@roslin/base";
import type { SupervisorControl } from "@roslin/protocol";
import { type Env, type Home, type Logger, machineName, startService } from "@roslin/system";
import { keepAlive } from "../keep-alive.ts";
import { Broker, type BrokerSettings } from "./broker.ts";
import { openDoor } from "./door.ts";

export interface KeeperControl {
  /** Answers when guests can come in, or with false if another keeper has the lock. */
  keep(request: BrokerSettings): boolean;
}

/** Runs the broker and the supervisor of a home until its last guest has left. The caller holds the lock. */
export async function keep(
  home: Home,
  settings: BrokerSettings,
  env: Env,
  log: Logger,
  onOpen: () => void,
  signal: AbortSignal,
) {
  const warn = (text: string) => log.warn(text);
  const broker = new Broker(home, settings);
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
    const { emptied } = await openDoor(home, broker.url);
    onOpen();
    await Promise.race([emptied, aborted(signal)]);
    await keptSupervisor.stop();
  } finally {
    await keptBroker.stop();
  }
}
