import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { messageOf, RoslinError } from "@roslin/base";
import type { Port } from "@roslin/protocol";

/** Relays each port that is published under another number, for a sandbox that shares the machine's network. */
export async function forwardPorts(ports: Port[]): Promise<() => void> {
  const sockets = new Set<Socket>();
  const relay = (from: Socket, to: Socket) => {
    sockets.add(from);
    from.on("close", () => sockets.delete(from)).on("error", () => to.destroy());
    from.pipe(to);
  };
  const servers = ports
    .filter(({ outside, inside }) => outside !== inside)
    .map(({ address, outside, inside }) =>
      createServer({ allowHalfOpen: true }, (client) => {
        const server = connect({ port: inside, host: "localhost", allowHalfOpen: true });
        relay(client, server);
        relay(server, client);
      }).listen(outside, address),
    );
  const close = () => {
    for (const server of servers) server.close();
    for (const socket of sockets) socket.destroy();
  };
  try {
    await Promise.all(servers.map((server) => once(server, "listening")));
    return close;
  } catch (cause) {
    close();
    throw new RoslinError("setup", `A port cannot be published: ${messageOf(cause)}. Choose another.`, { cause });
  }
}
