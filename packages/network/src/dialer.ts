import { once } from "node:events";
import {
  type ClientRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  request,
  type ServerResponse,
} from "node:http";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import { hasCode, messageOf, unlessAborted } from "@roslin/base";
import {
  authorityOf,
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
import { type Address, type Guard, isPublic, RefusedError } from "./guard.ts";

/** How a host is reached. `named` gives the proxy the URL's own host: an address, or a name that may have any. */
export type Route =
  | { type: "direct"; addresses: Address[] }
  | { type: "pinned"; addresses: Address[]; proxy: ProxyServer }
  | { type: "named"; proxy: ProxyServer };

interface Outgoing {
  method?: string;
  headers: OutgoingHttpHeaders;
  body?: NodeJS.ReadableStream;
}

/** Makes the connections that a clone asks for. The guard's rule applies first, and then the user's proxy. */
export class Dialer {
  constructor(
    private readonly guard: Guard,
    private readonly env: Env,
    /** Called for each connection that is made, with its host, and its port unless that is the web's. */
    private readonly onReached: (host: string) => void = () => {},
  ) {}

  /** A plain connection to the URL's host and port. `signal` ends only the attempt. */
  async connect(url: URL, signal: AbortSignal): Promise<Socket> {
    return this.open(url, await this.route(url, signal), signal);
  }

  /** Makes one request on a connection of its own, which `signal` closes. It follows no redirect. */
  async request(url: URL, { method, headers, body }: Outgoing, signal: AbortSignal): Promise<IncomingMessage> {
    const route = await this.route(url, signal);
    // Most proxies allow a tunnel only to port 443.
    const forwarder = route.type === "named" && url.protocol === "http:" ? route.proxy : null;
    const plain = await (forwarder ? connectToProxy(forwarder, signal) : this.open(url, route, signal));
    if (forwarder) this.noteReached(url);
    plain.resume();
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

  /** Passes a request on to `url`, and its response back. Returns the response once its head has been passed on. */
  async forward(url: URL, incoming: IncomingMessage, outgoing: ServerResponse, signal: AbortSignal) {
    // A proxy answers it with the request that it got, which has its password.
    if (incoming.method === "TRACE") throw new RefusedError("TRACE requests are not passed on");
    const headers = { ...incoming.headers, host: url.host, connection: "close" };
    const response = await this.request(url, { method: incoming.method, headers, body: incoming }, signal);
    response.on("error", () => outgoing.destroy());
    // This throws for a status that a server may send and Node will not.
    response.pipe(outgoing.writeHead(response.statusCode ?? 502, response.rawHeaders));
    return response;
  }

  /** `isWeb` is false for a client such as a database's, which is not proxied on its way to a private host. */
  async route(url: URL, signal: AbortSignal, isWeb = true): Promise<Route> {
    const [host, port] = [hostOf(url), portOf(url)];
    const isListed = this.guard.allows(host, port);
    const admitted = this.guard.admit(url).catch((error: NodeJS.ErrnoException) => {
      // Behind a proxy, a machine often cannot look up outside names.
      if (error.syscall !== "getaddrinfo" || !proxyFor(url, this.env)) throw error;
      if (isListed) return [];
      throw new RefusedError(
        `this machine cannot look up ${host}, so its address cannot be checked. ${this.howToAllow}`,
      );
    });
    const addresses = (await unlessAborted(admitted, signal)) ?? [];
    signal.throwIfAborted();
    const isExempt = ({ address }: Address) => bypassesProxy(address, port, this.env) || !(isWeb || isPublic(address));
    const proxy = addresses.some(isExempt) ? null : proxyFor(url, this.env);
    if (!proxy) return { type: "direct", addresses };
    return isIP(host) || isListed ? { type: "named", proxy } : { type: "pinned", addresses, proxy };
  }

  /** A direct connection is paused, so that none of its bytes has been read. */
  async open(url: URL, route: Route, signal: AbortSignal): Promise<Socket> {
    const [host, port] = [hostOf(url), portOf(url)];
    let socket: Socket;
    if (route.type === "direct") socket = await connectDirectly(host, port, route.addresses, signal);
    else if (route.type === "named") socket = await openTunnel(route.proxy, host, port, signal);
    else socket = await this.tunnelToAny(url, route, signal);
    this.noteReached(url);
    return socket;
  }

  private async tunnelToAny(url: URL, { addresses, proxy }: Extract<Route, { type: "pinned" }>, signal: AbortSignal) {
    let failure: unknown;
    // IPv4 goes first, since many proxies have no IPv6.
    for (const { address } of addresses.toSorted((a, b) => a.family - b.family)) {
      try {
        return await openTunnel(proxy, address, portOf(url), signal);
      } catch (error) {
        if (signal.aborted || hasCode(error, "setup")) throw error;
        failure ??= error;
      }
    }
    throw new Error(`${messageOf(failure)}. It was given the address of ${hostOf(url)}. ${this.howToAllow}`);
  }

  private noteReached(url: URL): void {
    const port = portOf(url);
    this.onReached(authorityOf(hostOf(url), port === 80 || port === 443 ? null : port));
  }

  private get howToAllow(): string {
    return `For the proxy to be given the name, the user has to list it in the goal's "${this.guard.policy.setting}.allow"`;
  }
}

async function connectDirectly(host: string, port: number, addresses: Address[], signal: AbortSignal) {
  const socket = connect({ host, port, lookup: pinnedTo(addresses) }).pause();
  await once(socket, "connect", { signal }).catch((error) => {
    socket.destroy();
    throw error instanceof AggregateError ? error.errors[0] : error;
  });
  return socket;
}

/** Makes a connection use the addresses that the guard checked. A second DNS look-up could return different ones. */
function pinnedTo(addresses: Address[]): LookupFunction {
  return (_host, { all }, done) =>
    all ? done(null, addresses) : done(null, addresses[0]?.address ?? "", addresses[0]?.family);
}
