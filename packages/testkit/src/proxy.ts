import { once } from "node:events";
import { createServer, type IncomingMessage, request } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { type SecureContextOptions, TLSSocket } from "node:tls";
import { onTestFinished } from "vitest";

interface Options {
  /** `USER:PASSWORD`, without which it answers 407. */
  login?: string;
  /** With a key and a certificate, it speaks TLS for the servers behind port 443, so that those can be plain. */
  tls?: SecureContextOptions;
}

/**
 * An HTTP proxy on loopback, until the test ends. `hosts` gives the URL of the loopback server that stands for each
 * host. It answers 403 for any other, so nothing leaves the machine.
 */
export async function startProxy(hosts: Record<string, string>, { login, tls }: Options = {}) {
  /** Each request's method and target. */
  const asked: string[] = [];
  const sockets: Socket[] = [];
  const admit = ({ method, url = "", headers }: IncomingMessage) => {
    asked.push(`${method} ${url}`);
    const target = new URL(method === "CONNECT" ? `tcp://${url}` : url);
    const server = hosts[target.hostname];
    const isKnown = !login || headers["proxy-authorization"] === `Basic ${Buffer.from(login).toString("base64")}`;
    return { target, port: Number(server && new URL(server).port), refusal: isKnown ? (server ? null : 403) : 407 };
  };

  const server = createServer((incoming, outgoing) => {
    const { target, port, refusal } = admit(incoming);
    if (refusal) return void outgoing.writeHead(refusal).end();
    const { "proxy-authorization": _, ...headers } = incoming.headers;
    const options = {
      host: "127.0.0.1",
      port,
      method: incoming.method,
      path: target.pathname + target.search,
      headers,
    };
    const forwarded = request({ ...options, agent: false }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  server.on("connect", (incoming, socket: Socket) => {
    const { target, port, refusal } = admit(incoming);
    if (refusal) return void socket.end(`HTTP/1.1 ${refusal} No\r\n\r\n`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const client = tls && target.port === "443" ? new TLSSocket(socket, { isServer: true, ...tls }) : socket;
    const behind = connect(port, "127.0.0.1");
    for (const each of [client, behind]) sockets.push(each.on("error", () => socket.destroy()));
    client.pipe(behind).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${login ? `${login}@` : ""}${host}`, asked };
}
