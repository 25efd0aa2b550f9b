import { type Env, type Home, type Logger, startService } from "@roslin/machine";
import { aborted, type SupervisorControl, sleep } from "@roslin/protocol";
import { Broker, type BrokerSettings, type Child } from "./broker.ts";
import { openDoor } from "./door.ts";

const FIRST_DELAY_MS = 50;
const MAX_DELAY_MS = 5000;
/** A process that has lived this long has its restart delay reset. */
const HEALTHY_MS = 10_000;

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
  const broker = new Broker(home, settings);
  const startSupervisor = () => {
    const service = startService<SupervisorControl>("supervisor", home, env);
    return { ...service, serve: () => service.call("serve", { connection: { url: broker.url }, sole: true }) };
  };
  // Started first, so that it loads while the broker does.
  const first = startSupervisor();
  const keptBroker = keepAlive("broker", await broker.start(), () => broker.start(), log);
  try {
    await first.serve();
    const restart = async () => {
      const supervisor = startSupervisor();
      await supervisor.serve().catch(supervisor.stop);
      return supervisor;
    };
    const keptSupervisor = keepAlive("supervisor", first, restart, log);
    const { emptied } = await openDoor(home, broker.url);
    onOpen();
    await Promise.race([emptied, aborted(signal)]);
    await keptSupervisor.stop();
  } finally {
    await keptBroker.stop();
  }
}

function keepAlive(name: string, first: Child, restart: () => Promise<Child>, log: Logger) {
  const stopping = new AbortController();
  const { signal } = stopping;
  const stopped = aborted(signal);
  const keeping = (async () => {
    let current: Child | null = first;
    for (let delayMs = FIRST_DELAY_MS; ; delayMs = Math.min(delayMs * 2, MAX_DELAY_MS)) {
      const sinceMs = performance.now();
      const how = await Promise.race([current?.exited ?? "could not be restarted", stopped]);
      if (signal.aborted) return current?.stop();
      log.warn(`the ${name} ${how}`);
      if (performance.now() - sinceMs > HEALTHY_MS) delayMs = FIRST_DELAY_MS;
      await sleep(delayMs, signal);
      current = signal.aborted
        ? null
        : await restart().catch((error) => {
            log.error(error);
            return null;
          });
    }
  })();
  return {
    stop() {
      stopping.abort();
      return keeping;
    },
  };
}
