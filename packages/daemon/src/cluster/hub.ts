import { rmSync } from "node:fs";
import { isIPv6 } from "node:net";
import { hostname, networkInterfaces } from "node:os";
import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import type { NodeInfo } from "@roslin/protocol";
import {
  type Home,
  identify,
  isAlive,
  type ProcessId,
  plainEnvironment,
  readJson,
  replaceFile,
  startService,
} from "@roslin/system";
import type { Context } from "../context.ts";
import { watcherPassword } from "../home/broker.ts";
import { keepAlive } from "../keep-alive.ts";
import type { Session } from "../session.ts";
import type { GatewayControl } from "./gateway/gateway.ts";
import { DEFAULT_PORT, pinOf } from "./pin.ts";

export interface Hub {
  /** The URL with which a machine joins. */
  url: string;
  /** The URL for those who may only watch. */
  watchUrl: string;
  close(): Promise<void>;
}

/** Whether a goal that is run here goes to a cluster's workers, and not to a swarm host. */
export function isOnCluster({ env, home }: Context): boolean {
  return Boolean(env.ROSLIN_NATS_URL) || isHub(home);
}

/** Opens this home's broker to other machines. `typed` is ADDRESS, PORT, both, or nothing. */
export async function openHub({ context, connection, isLocal, bus }: Session, typed: string): Promise<Hub> {
  const { home, env, progress } = context;
  if (!isLocal)
    throw new RoslinError(
      "bad_input",
      "--listen makes this machine a hub, and ROSLIN_NATS_URL names another. Unset it, or use `roslin worker`.",
    );
  if (isHub(home)) throw new RoslinError("conflict", `\`roslin up --listen\` is running already in ${home.path}.`);
  const own = (await bus.leases.all<NodeInfo>("node.runner.>")).map(({ value }) => value);
  if (own.some(({ machine, process }) => machine === home.machineId() && process && isAlive(process))) {
    const fix = "Pause its swarms and stop any `roslin up`, or give the hub a ROSLIN_HOME of its own.";
    throw new RoslinError(
      "conflict",
      `A worker is running in ${home.path}, with an --accept policy that was not meant for other machines. ${fix}`,
    );
  }
  const broker = new URL(connection.url);
  const wanted = parseListen(typed);
  const names = [...new Set([wanted.address ?? [], ownAddresses(), hostname(), "localhost", "127.0.0.1"].flat())];
  const start = async (port: number) => {
    const service = startService<GatewayControl>("gateway", home, plainEnvironment(env));
    const request = { ...wanted, port, brokerPort: Number(broker.port), names };
    return {
      ...service,
      ...(await service.call("open", request).catch((error) => service.stop().then(() => Promise.reject(error)))),
    };
  };
  const first = await start(wanted.port);
  const kept = keepAlive("gateway", first, () => start(first.port), progress);

  replaceFile(markerPath(home), JSON.stringify(identify(process.pid)));
  const [host = ""] = names;
  const urlFor = (user: string, password: string) =>
    `tls://${user}:${password}@${isIPv6(host) ? `[${host}]` : host}:${first.port}?pin=${pinOf(first.ca)}`;
  return {
    url: urlFor(broker.username, broker.password),
    watchUrl: urlFor("watcher", watcherPassword(home)),
    async close() {
      rmSync(markerPath(home), { force: true });
      await kept.stop();
    },
  };
}

export function isHub(home: Home): boolean {
  const listener = readJson<ProcessId>(markerPath(home));
  return listener !== null && isAlive(listener);
}

function markerPath(home: Home): string {
  return join(home.path, "hub", "listening.json");
}

/** Parses `--listen`. A null address means all addresses. */
function parseListen(typed: string): { address: string | null; port: number } {
  const text = typed.trim().replace(/^\d+$/, ":$&");
  const [, address, port = DEFAULT_PORT] = isIPv6(text)
    ? ["", text]
    : (/^\[?((?<=\[)[\da-f:]+(?=\])|[\w.-]*)\]?(?::(\d+))?$/i.exec(text) ?? []);
  if (address === undefined || Number(port) > 65535)
    throw new RoslinError("bad_input", `--listen takes an address, a port or both, as in 10.0.0.5:${DEFAULT_PORT}.`);
  return { address: ["", "0.0.0.0", "::"].includes(address) ? null : address, port: Number(port) };
}

/** This machine's addresses. Those that another machine is most likely to reach come first. */
function ownAddresses(): string[] {
  const isVirtual = (name: string) => /^(docker|br-|veth|virbr)/.test(name);
  return Object.entries(networkInterfaces())
    .sort(([a], [b]) => Number(isVirtual(a)) - Number(isVirtual(b)))
    .flatMap(([, all = []]) => all.filter(({ internal, family }) => !internal && family === "IPv4"))
    .map(({ address }) => address);
}
