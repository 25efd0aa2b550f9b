import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { messageOf, RoslinError } from "@roslin/base";
import { authorityOf, hostOf, type ProxyServer, ProxySetupError, portOf } from "./proxies.ts";

// Node's HTTP and TLS modules are loaded late, since most processes that import this package never need them.

/** A connection to the proxy itself. `signal` ends the attempt, and has no hold on the connection once it is made. */
export async function connectToProxy(proxy: ProxyServer, signal: AbortSignal): Promise<Socket> {
  const [host, port] = [hostOf(proxy.url), portOf(proxy.url)];
  const isSecure = proxy.url.protocol === "https:";
  const socket = isSecure
    ? process.getBuiltinModule("node:tls").connect({ host, port, servername: isIP(host) ? undefined : host })
    : connect({ host, port });
  try {
    await once(socket, isSecure ? "secureConnect" : "connect", { signal });
    return socket.setNoDelay();
  } catch (error) {
    socket.destroy();
    throw proxyError(proxy, `cannot be reached: ${reasonOf(error, signal)}`);
  }
}

/** A connection to `host` through the proxy. The proxy looks the host up, unless it is an address. */
export async function openTunnel(proxy: ProxyServer, host: string, port: number, signal: AbortSignal): Promise<Socket> {
  const authority = authorityOf(host, port);
  const socket = await connectToProxy(proxy, signal);
  const request = process.getBuiltinModule("node:http").request({
    method: "CONNECT",
    path: authority,
    headers: { host: authority, connection: "keep-alive", ...proxy.headers },
    createConnection: () => socket,
  });
  const answered = once(request.on("error", () => {}).end(), "connect", { signal }).catch((error) => {
    socket.destroy();
    throw proxyError(proxy, `did not connect to ${authority}: ${reasonOf(error, signal)}`);
  });
  const [{ statusCode = 0 }, , early] = (await answered) as [IncomingMessage, Socket, Buffer];
  if (statusCode < 200 || statusCode >= 300) {
    socket.destroy();
    throw statusCode === 407 ? loginRefused(proxy) : proxyError(proxy, `answered ${statusCode} for ${authority}`);
  }
  socket.unshift(early);
  return socket;
}

/** What a 407 means. */
export function loginRefused(proxy: ProxyServer): RoslinError {
  const fix = `Check the user name and password, as in ${proxy.url.protocol}//USER:PASSWORD@${proxy.url.host}`;
  return new ProxySetupError(`${describe(proxy)} answered 407. ${fix}`);
}

/** It has no `cause`, because callers report the innermost one, and that would not say that a proxy is at fault. */
function proxyError(proxy: ProxyServer, what: string): RoslinError {
  return new RoslinError("unavailable", `${describe(proxy)} ${what}`);
}

function describe({ url, variable }: ProxyServer): string {
  return `the proxy ${url.host} (${variable})`;
}

function reasonOf(error: unknown, signal: AbortSignal): string {
  if (signal.aborted) return "it gave no answer";
  return messageOf(error instanceof AggregateError ? error.errors[0] : error);
}
