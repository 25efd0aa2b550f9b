import { once } from "node:events";
import { createServer, type IncomingMessage, request } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { pinnedTo } from "./download.ts";
import type { Guard } from "./guard.ts";

/** For a page with all its scripts and the data that they fetch. */
const MAX_BYTES = 30 * 1024 * 1024;

/** A proxy on loopback, for one visit of a browser. All that the page loads has to pass the guard here. */
export async function openCheckpoint(guard: Guard): Promise<{ port: number; close(): void }> {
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

  const server = createServer(async (asked, answer) => {
    try {
      const url = new URL(asked.url ?? "");
      const options = {
        method: asked.method,
        headers: asked.headers,
        agent: false,
        lookup: pinnedTo(await guard.admit(url)),
      };
      const forwarded = request(url, options);
      asked.pipe(forwarded.on("socket", track).on("error", () => answer.destroy()));
      const [response] = (await once(forwarded, "response")) as [IncomingMessage];
      // This throws for a status that a server may send and Node will not.
      answer.writeHead(response.statusCode ?? 502, response.rawHeaders);
      response.on("data", count).pipe(answer);
    } catch {
      answer.writeHead(403).end();
    }
  });
  server.on("connection", track).on("connect", async (asked, client: Socket, head) => {
    try {
      const url = new URL(`https://${asked.url}`);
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
