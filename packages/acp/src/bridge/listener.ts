import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { ClientHttp2Session } from "node:http2";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";
import { ROUTES } from "./routes.ts";

/** No other header of the agent's means anything to the worker. */
const PASSED_ON = ["anthropic-beta", "content-encoding"];

/**
 * Listens on loopback, and passes what the agent sends there to the worker. A sandbox may share its loopback with the
 * machine, so only those who have the key are served.
 */
export async function listen(worker: ClientHttp2Session): Promise<{ origin: string; key: string }> {
  const key = `roslin-${randomBytes(16).toString("hex")}`;
  const hasKey = ({ headers }: IncomingMessage) =>
    headers.authorization === `Bearer ${key}` || headers["x-api-key"] === key;

  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    if (!hasKey(request)) return void response.writeHead(401).end();
    const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => PASSED_ON.includes(name)));
    const path = ROUTES.model + request.url;
    const stream = worker.request({ ...headers, ":method": request.method, ":path": path }, { endStream: false });
    stream.on("error", () => response.destroy());
    stream.on("response", ({ ":status": status = 502, "content-type": type = "" }) => {
      stream.pipe(response.writeHead(status, { "content-type": type }));
    });
    response.on("close", () => stream.destroy(new Error("The agent has stopped waiting.")));
    request.pipe(stream);
  });
  server.on("upgrade", (request, socket) => {
    if (!hasKey(request) || request.headers.upgrade !== "mcp") return void socket.destroy();
    socket.write("HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: mcp\r\n\r\n");
    pipeline(socket, worker.request({ ":method": "POST", ":path": ROUTES.mcp }), socket, () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, key };
}
