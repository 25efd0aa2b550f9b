import type { Duplex } from "node:stream";
import { messageOf } from "@roslin/base";
import type { HostLists, Port } from "@roslin/protocol";
import { authorityOf, type Env, hasProxy, hostOf, portOf } from "@roslin/system";
import { Dialer, type Route } from "./dialer.ts";
import { forwardRequests } from "./forward.ts";
import {
  Guard,
  isLoopbackAddress,
  LOCALHOST,
  lookUpAll,
  loopbackPortsIn,
  RefusedError,
  requireListed,
  sandboxPolicy,
} from "./guard.ts";
import { Nameserver, remembering } from "./nameserver.ts";
import { publishPorts } from "./ports.ts";
import { type LoopbackPorts, OWN_ADDRESS, RELAY_PORT } from "./relay/capture.ts";
import type { Connection } from "./relay/connection.ts";
import type { Relay, SocketAddress } from "./relay/relay.ts";
import type { Siblings } from "./siblings.ts";
import { sniffScheme } from "./sniff.ts";
import { splice } from "./splice.ts";

const CONNECT_MS = 30_000;
/** A client's own keep-alives reach only the relay. */
const KEEP_ALIVE_MS = 60_000;
/** Where a server in a sandbox can listen. */
const INSIDE_ADDRESSES = ["127.0.0.1", "::1", OWN_ADDRESS];

export interface GatewayOptions extends HostLists {
  ports: Port[];
  siblings: Siblings;
  /** The machine's environment, for its proxies. */
  env: Env;
  listener: GatewayListener;
}

interface GatewayListener {
  reached(host: string): void;
  /** A connection or a look-up was refused, or has failed. Its client sees no reason, so this has one. */
  failed(message: string): void;
  /** A program has tried a closed port of the sandbox's loopback, and may have meant the machine's. */
  unanswered(port: number): void;
}

/** A sandbox's only way out and in. It answers the sandbox's look-ups, and makes the connections that the guard admits. */
export class Gateway {
  private readonly guard: Guard;
  private readonly dialer: Dialer;
  private readonly nameserver: Nameserver;
  private captured: LoopbackPorts = [];

  private constructor(
    private readonly relay: Relay,
    private readonly options: GatewayOptions,
  ) {
    const { allow, only, env, listener } = options;
    this.guard = new Guard(sandboxPolicy({ allow, only }), remembering(lookUpAll, hasProxy(env)));
    this.nameserver = new Nameserver(this.guard, hasProxy(env), (why) =>
      listener.failed(`A look-up was refused: ${why}.`),
    );
    this.dialer = new Dialer(this.guard, env, (host) => listener.reached(host));
    relay.on("connection", (connection, destination) => void this.serve(connection, destination));
    relay.on("query", (query, send) => void this.nameserver.answer(query, send));
    relay.on("unanswered", (port) => {
      const isExpected = this.isCaptured(port) || options.ports.some(({ inside }) => inside === port);
      if (!isExpected) listener.unanswered(port);
    });
  }

  /** Serves a relay that has started, and publishes the sandbox's ports. Returns the function that ends both. */
  static async open(relay: Relay, options: GatewayOptions): Promise<() => void> {
    const gateway = new Gateway(relay, options);
    const unwatch = options.siblings.watch(() => gateway.capture());
    try {
      await gateway.capture();
      const unpublish = await publishPorts(options.ports, (port) => relay.connect(INSIDE_ADDRESSES, port));
      return () => {
        for (const undo of [unwatch, unpublish]) undo();
        relay.close();
      };
    } catch (error) {
      unwatch();
      throw error;
    }
  }

  private async capture(): Promise<void> {
    const { allow = [], ports, siblings } = this.options;
    const allowed = loopbackPortsIn(allow);
    const ofSiblings = siblings.ports.filter((port) => !ports.some(({ inside }) => inside === port));
    const wanted = allowed === "all" ? allowed : [...new Set([...allowed, ...ofSiblings])];
    if (String(wanted) === String(this.captured)) return;
    this.captured = wanted;
    await this.relay.capture(wanted);
  }

  private isCaptured(port: number): boolean {
    return this.captured === "all" || this.captured.includes(port);
  }

  private async serve(connection: Connection, { address, port }: SocketAddress): Promise<void> {
    const host = this.nameserver.nameOf(address) ?? (LOCALHOST.includes(address) ? "localhost" : address);
    const attempt = new AbortController();
    const timer = setTimeout(() => attempt.abort(), CONNECT_MS);
    connection.on("close", () => attempt.abort());
    try {
      if (isLoopbackAddress(address)) {
        // The relay would connect to itself, without end.
        if (port === RELAY_PORT) return void connection.destroy();
        // The sandbox's own server comes first, so that no other answers a clone's check.
        const own = await this.relay.connect([address], port);
        if (own) return splice(connection, own);
      }
      await this.connectOut(connection, host, port, attempt.signal);
    } catch (error) {
      this.fail(connection, authorityOf(host, port), attempt.signal.aborted ? "it gave no answer" : error);
    } finally {
      clearTimeout(timer);
    }
  }

  private async connectOut(connection: Connection, host: string, port: number, signal: AbortSignal): Promise<void> {
    requireListed(this.guard.policy, host, port);
    const scheme = hasProxy(this.options.env) && host !== "localhost" ? await sniffScheme(connection, port) : null;
    const url = new URL(`${scheme ?? "https"}://${authorityOf(host, port)}`);
    const route = (await this.routeToSibling(url)) ?? (await this.dialer.route(url, signal, scheme !== null));
    // Most proxies allow a tunnel only to port 443.
    if (route.type === "named" && scheme === "http")
      return forwardRequests(connection, url, this.dialer, (error) => this.fail(connection, url.host, error));
    const socket = await this.dialer.open(url, route, signal);
    socket.setKeepAlive(true, KEEP_ALIVE_MS);
    if (route.type !== "direct" || !this.relay.handOver(connection, socket)) splice(connection, socket);
  }

  private async routeToSibling(url: URL): Promise<Route | null> {
    const [host, port, { siblings }] = [hostOf(url), portOf(url), this.options];
    if (!siblings.ports.includes(port)) return null;
    const address = siblings.find(await this.guard.addressesOf(host).catch(() => []), port);
    return address ? { type: "direct", addresses: [address] } : null;
  }

  private fail(connection: Duplex, destination: string, error: unknown): void {
    const { listener } = this.options;
    if (error instanceof RefusedError) listener.failed(`A connection was refused: ${error.message}.`);
    else if (!connection.destroyed) listener.failed(`${destination} could not be reached: ${messageOf(error)}.`);
    connection.destroy();
  }
}
