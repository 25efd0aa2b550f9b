import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { messageOf, RoslinError } from "@roslin/base";
import type { Port } from "@roslin/protocol";
import { splice } from "./splice.ts";

/** Connects to a port of a sandbox. Null if nothing listens there. */
type ConnectInside = (port: number) => Promise<Duplex | null>;

/** Listens on each port's outside address, until the function that it returns is called. */
export async function publishPorts(ports: Port[], connectInside: ConnectInside): Promise<() => void> {
  const clients = new Set<Socket>();
  const servers = ports.map(({ address, outside, inside }) =>
    createServer({ allowHalfOpen: true }, async (client) => {
      clients.add(client.on("error", () => {}).on("close", () => clients.delete(client)));
      const server = await connectInside(inside).catch(() => null);
      if (server) splice(client, server);
      else client.resetAndDestroy();
    }).listen(outside, address),
  );
  const close = () => {
    for (const server of servers) server.close();
    for (const client of clients) client.destroy();
  };
  try {
    await Promise.all(servers.map((server) => once(server, "listening")));
    return close;
  } catch (cause) {
    close();
    throw new RoslinError("setup", `A port cannot be published: ${messageOf(cause)}. Choose another.`, { cause });
  }
}

/** The same for a sandbox that shares the machine's network, where a port under its own number is published already. */
export function publishSharedPorts(ports: Port[]): Promise<() => void> {
  return publishPorts(
    ports.filter(({ outside, inside }) => outside !== inside),
    async (port) => connect({ port, host: "localhost" }),
  );
}
