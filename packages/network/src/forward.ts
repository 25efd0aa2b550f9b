import { setMaxListeners } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { Dialer } from "./dialer.ts";
import { splice } from "./splice.ts";

/** Passes a connection's HTTP requests to the user's proxy. Each is for the host of `url`, whichever it names itself. */
export function forwardRequests(connection: Duplex, url: URL, dialer: Dialer, onError: (error: unknown) => void): void {
  const ended = new AbortController();
  setMaxListeners(0, ended.signal);
  connection.on("close", () => ended.abort());
  const server = createServer((incoming, outgoing) => {
    const target = URL.parse(incoming.url?.startsWith("/") ? url.origin + incoming.url : "");
    if (target) dialer.forward(target, incoming, outgoing, ended.signal).catch(onError);
    else outgoing.writeHead(400).end();
  });
  // A WebSocket needs a tunnel.
  server.on("upgrade", (incoming, _connection, early) => {
    connection.unshift(Buffer.concat([headOf(incoming), early]));
    dialer.connect(url, ended.signal).then((tunnel) => splice(connection, tunnel), onError);
  });
  server.emit("connection", connection);
}

function headOf({ method, url, httpVersion, rawHeaders }: IncomingMessage): Buffer {
  const headers = rawHeaders.map((text, at) => (at % 2 === 0 ? `${text}: ` : `${text}\r\n`)).join("");
  return Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${headers}\r\n`, "latin1");
}
