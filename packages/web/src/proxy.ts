import { once } from "node:events";
import { createServer, type IncomingMessage, request } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { pinnedTo } from "./download.ts";
import type { Guard } from "./guard.ts";

/** The limit for a page, with all its scripts and the data that they fetch. */
const MAX_BYTES = 30 * 1024 * 1024;

/** Opens a proxy on loopback for one page load in Chromium. Every request of the page has to pass the guard here. */
export async function openProxy(guard: Guard): Promise<{ port: number; close(): void }> {
  const sockets = new Set<Socket>();
  let bytes = 0;
  const close = () => {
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
      const url = new URL(incoming.url ?? "");
      const options = {
        method: incoming.method,
        headers: incoming.headers,
        agent: false,
        lookup: pinnedTo(await guard.admit(url)),
      };
      const forwarded = request(url, options);
      incoming.pipe(forwarded.on("socket", track).on("error", () => outgoing.destroy()));
      const [response] = (await once(forwarded, "response")) as [IncomingMessage];
      // This throws for a status that a server may send and Node will not.
      outgoing.writeHead(response.statusCode ?? 502, response.rawHeaders);
      response.on("data", count).pipe(outgoing);
    } catch {
      outgoing.writeHead(403).end();
    }
  });
  server.on("connection", track).on("connect", async (incoming, client: Socket, head) => {
    try {
      const url = new URL(`https://${incoming.url}`);
      const lookup = pinnedTo(await guard.admit(url));
      const target = connect({ host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port || 443), lookup });
      track(target);
      await once(target, "connect");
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
