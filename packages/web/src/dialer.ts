import { once } from "node:events";
import { type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import { hasCode, messageOf, unlessAborted } from "@roslin/base";
import {
  bypassesProxy,
  connectToProxy,
  type Env,
  hostOf,
  loginRefused,
  openTunnel,
  type ProxyServer,
  portOf,
  proxyFor,
} from "@roslin/system";
import type { Address, Guard } from "./guard.ts";

const LIST_IT = 'For the proxy to be given the name, the user has to list it in the goal\'s "web.allow"';

/** How a host is reached. `named` gives the proxy the URL's own host: an address, or a name that may have any. */
type Route =
  | { type: "direct"; addresses: Address[] }
  | { type: "pinned"; addresses: Address[]; proxy: ProxyServer }
  | { type: "named"; proxy: ProxyServer };

interface Outgoing {
  method?: string;
  headers: OutgoingHttpHeaders;
  body?: NodeJS.ReadableStream;
}

/** Makes the connections that a model asks for. The guard's rule applies first, and then the user's proxy. */
export class Dialer {
  constructor(
    private readonly guard: Guard,
    private readonly env: Env,
  ) {}

  /** A plain connection to the URL's host and port. `signal` ends only the attempt. */
  async connect(url: URL, signal: AbortSignal): Promise<Socket> {
    return open(url, await this.route(url, signal), signal);
  }

  /** Makes one request on a connection of its own, which `signal` closes. It follows no redirect. */
  async request(url: URL, { method, headers, body }: Outgoing, signal: AbortSignal): Promise<IncomingMessage> {
    const route = await this.route(url, signal);
    // Most proxies allow a tunnel only to port 443.
    const forwarder = route.type === "named" && url.protocol === "http:" ? route.proxy : null;
    const plain = await (forwarder ? connectToProxy(forwarder, signal) : open(url, route, signal));
    const host = hostOf(url);
    const socket =
      url.protocol === "https:" ? connectTls({ socket: plain, host, servername: isIP(host) ? "" : host }) : plain;
    let sent: ClientRequest;
    try {
      sent = request(Object.assign(new URL(url), { protocol: "http:" }), {
        method,
        path: `${forwarder ? url.origin : ""}${url.pathname}${url.search}`,
        headers: { host: url.host, ...headers, ...forwarder?.headers },
        createConnection: () => socket,
        signal,
      });
    } catch (error) {
      socket.destroy();
      throw error;
    }
    sent.on("error", () => {});
    if (body) body.pipe(sent);
    else sent.end();
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    if (!forwarder || response.statusCode !== 407) return response;
    response.destroy();
    throw loginRefused(forwarder);
  }

  private async route(url: URL, signal: AbortSignal): Promise<Route> {
    const admitted = this.guard.admit(url).catch((error: NodeJS.ErrnoException) => {
      // Behind a proxy, a machine often cannot look up outside names.
      if (error.syscall !== "getaddrinfo" || !proxyFor(url, this.env)) throw error;
      if (this.guard.allowsAnyAddressOf(url)) return [];
      throw new Error(`this machine cannot look up ${hostOf(url)}, so its address cannot be checked. ${LIST_IT}`);
    });
    const addresses = (await unlessAborted(admitted, signal)) ?? [];
    signal.throwIfAborted();
    const isExempt = addresses.some(({ address }) => bypassesProxy(address, portOf(url), this.env));
    const proxy = isExempt ? null : proxyFor(url, this.env);
    if (!proxy) return { type: "direct", addresses };
    const needsNoPin = isIP(hostOf(url)) || this.guard.allowsAnyAddressOf(url);
    return needsNoPin ? { type: "named", proxy } : { type: "pinned", addresses, proxy };
  }
}

async function open(url: URL, route: Route, signal: AbortSignal): Promise<Socket> {
  const [host, port] = [hostOf(url), portOf(url)];
  if (route.type === "named") return openTunnel(route.proxy, host, port, signal);
  if (route.type === "pinned") {
    let failure: unknown;
    // IPv4 goes first, since many proxies have no IPv6.
    for (const { address } of route.addresses.toSorted((a, b) => a.family - b.family)) {
      try {
        return await openTunnel(route.proxy, address, port, signal);
      } catch (error) {
        if (signal.aborted || hasCode(error, "setup")) throw error;
        failure ??= error;
      }
    }
    throw new Error(`${messageOf(failure)}. It was given the address of ${host}. ${LIST_IT}`);
  }
  const socket = connect({ host, port, lookup: pinnedTo(route.addresses) });
  await once(socket, "connect", { signal }).catch((error) => {
    socket.destroy();
    throw error;
  });
  return socket;
}

/** Makes a connection use the addresses that the guard checked. A second DNS look-up could return different ones. */
function pinnedTo(addresses: Address[]): LookupFunction {
  return (_host, { all }, done) =>
    all ? done(null, addresses) : done(null, addresses[0]?.address ?? "", addresses[0]?.family);
}
