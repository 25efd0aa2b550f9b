import { once, setMaxListeners } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import type { Dialer } from "@roslin/network";

/** The limit for a page, with all its scripts and the data that they fetch. */
const MAX_BYTES = 30 * 1024 * 1024;

/** Opens a proxy on loopback for one page load in Chromium. Every request of the page has to pass the guard here. */
export async function openProxy(dialer: Dialer): Promise<{ port: number; close(): void }> {
  const sockets = new Set<Socket>();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  let bytes = 0;
  const close = () => {
    closing.abort();
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  const track = (socket: Socket) => {
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
    if (!server.listening) socket.destroy();
  };
  const count = (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) close();
  };

  const server = createServer(async (incoming, outgoing) => {
    try {
      const response = await dialer.forward(new URL(incoming.url ?? ""), incoming, outgoing, closing.signal);
      response.on("data", count);
    } catch {
      outgoing.writeHead(403).end();
    }
  });
  server.on("connection", track).on("connect", async (incoming, client: Socket, head) => {
    try {
      const target = await dialer.connect(new URL(`https://${incoming.url}`), closing.signal);
      track(target);
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      target.write(head);
      client.pipe(target).on("data", count).pipe(client);
    } catch {
      client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: (server.address() as AddressInfo).port, close };
}
