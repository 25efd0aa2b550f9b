import type { ChildProcess } from "node:child_process";
import { EventEmitter } from "node:events";
import type { Socket } from "node:net";
import type { Duplex, Readable, Writable } from "node:stream";
import { getSystemErrorName } from "node:util";
import { tailOf } from "@roslin/base";
import ipaddr from "ipaddr.js";
import { captureRules, type LoopbackPorts, OWN_ADDRESS, RELAY_MARK, RELAY_PORT, refusalFilter } from "./capture.ts";
import { Connection } from "./connection.ts";
import { FRAME, type Frame, frameReader, headerOf, uint32 } from "./frames.ts";
import { addAddress, addDefaultRoute, bytesOf, FAMILY, familyOf, native, uint16 } from "./netlink.ts";

/** The numbers of `setns` and `recvmsg`, for which Perl has no names. Newer architectures share one table. */
const GENERIC_SYSCALLS = [268, 212];
const SYSCALLS: Partial<Record<NodeJS.Architecture, number[]>> = {
  x64: [308, 47],
  arm64: GENERIC_SYSCALLS,
  riscv64: GENERIC_SYSCALLS,
};
/** All but the first mean that there is no IPv6. */
const NO_SERVER = ["ECONNREFUSED", "ENETUNREACH", "EADDRNOTAVAIL", "EAFNOSUPPORT"];
const EMPTY = Buffer.alloc(0);

export interface SocketAddress {
  address: string;
  port: number;
}

/** The standard streams of a running `relay.pl`. */
export interface RelayStreams {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Only a child process can be sent a socket. */
  send?: ChildProcess["send"];
}

interface RelayEvents {
  connection: [connection: Connection, destination: SocketAddress];
  query: [query: Buffer, answer: (answer: Buffer) => void];
  /** A program has tried a port on which nothing in the sandbox listens. */
  unanswered: [port: number];
}

/** The runner's end of a sandbox's relay. */
export class Relay extends EventEmitter<RelayEvents> {
  isClosed = false;
  private readonly connections = new Map<number, Connection>();
  private readonly requests = new Map<number, (error: Error | null) => void>();
  /** Node queues these, and would keep them open for ever if the relay exited. */
  private readonly handingOver = new Set<Socket>();
  private lastId = 0;
  private stderrTail = "";
  private hasIpv6 = true;

  constructor(
    private readonly streams: RelayStreams,
    private readonly capturesLocalDns = false,
  ) {
    super();
    const read = frameReader();
    streams.stdin.on("error", () => {});
    streams.stdout.on("data", (chunk: Buffer) => {
      for (const frame of read(chunk)) this.receive(frame);
    });
    streams.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderrTail = tailOf(this.stderrTail + text, 300);
    });
    // The relay counts as stopped only when this stream has ended, since it holds the reason.
    streams.stderr.on("close", () => this.close());
  }

  /** Sets up the network of the process `pid`, or with null that of the relay itself. */
  async start(pid: number | null): Promise<void> {
    const syscalls = SYSCALLS[process.arch];
    if (pid !== null && !syscalls) throw new Error(`${process.arch} is not supported`);
    const listeners = ["127.0.0.1", "::1"].map((address) => toSockaddr({ address, port: RELAY_PORT }));
    const filter = refusalFilter();
    const joining = uint32(pid ?? 0, ...(syscalls ?? []));
    this.send(
      FRAME.start,
      0,
      Buffer.concat([uint32(RELAY_MARK), ...listeners, uint32(filter.length), filter, joining]),
    );
    await Promise.all([
      this.configure("an address", addAddress(OWN_ADDRESS)),
      this.configure("a route", addDefaultRoute(FAMILY.ipv4)),
      this.setRules("127.0.0.1", []),
      // Where IPv6 is switched off, the sandbox has no route for it.
      this.setRules("::1", [])
        .then(() => this.configure("a route", addDefaultRoute(FAMILY.ipv6)))
        .catch(() => {
          this.hasIpv6 = false;
        }),
    ]);
  }

  /** Has connections to these ports of the sandbox's loopback come to the relay too. */
  async capture(ports: LoopbackPorts): Promise<void> {
    const loopbacks = this.hasIpv6 ? (["127.0.0.1", "::1"] as const) : (["127.0.0.1"] as const);
    await Promise.all(loopbacks.map((each) => this.setRules(each, ports)));
  }

  /** Connects to a server in the sandbox, at the first of `addresses` that has one. Null if none has. */
  async connect(addresses: string[], port: number): Promise<Duplex | null> {
    for (const address of addresses) {
      const id = this.nextId();
      // It exists first, because its data can arrive in the same chunk as the reply.
      const connection = this.add(id);
      const error = await this.request(FRAME.connect, id, toSockaddr({ address, port }));
      if (!error) return connection;
      connection.destroy();
      if (!NO_SERVER.includes(error.message)) throw error;
    }
    return null;
  }

  /** Leaves it to the relay to join a connection to a socket that has not been read, if it can. */
  handOver(connection: Connection, socket: Socket): boolean {
    if (!this.streams.send || !connection.isUntouched || connection.destroyed) return false;
    const closeOwnCopy = () => {
      this.handingOver.delete(socket);
      socket.destroy();
    };
    this.handingOver.add(socket);
    this.streams.send(connection.id, socket, { keepOpen: true }, closeOwnCopy);
    connection.release();
    return true;
  }

  /** Resolves when all that has happened in the sandbox so far has been emitted. */
  async caughtUp(): Promise<void> {
    await this.request(FRAME.netlink, this.nextId(), EMPTY);
  }

  /** The relay exits when its input ends. */
  close(): void {
    this.isClosed = true;
    this.streams.stdin.end();
    for (const stream of [...this.connections.values(), ...this.handingOver]) stream.destroy();
    for (const settle of this.requests.values()) settle(this.closedError());
    this.requests.clear();
  }

  private setRules(loopback: "127.0.0.1" | "::1", ports: LoopbackPorts): Promise<void> {
    return this.configure("nftables rules", captureRules(loopback, ports, this.capturesLocalDns));
  }

  private async configure(what: string, messages: Buffer): Promise<void> {
    const error = await this.request(FRAME.netlink, this.nextId(), messages);
    if (error) throw this.isClosed ? error : new Error(`the kernel refused ${what} (${error.message})`);
  }

  private request(type: number, id: number, payload: Buffer): Promise<Error | null> {
    if (this.isClosed) return Promise.resolve(this.closedError());
    this.send(type, id, payload);
    return new Promise((settle) => this.requests.set(id, settle));
  }

  private receive(frame: Frame): void {
    const { type, id, payload } = frame;
    if (this.isClosed) return;
    if (type === FRAME.accepted) {
      this.emit("connection", this.add(id), fromSockaddr(payload));
    } else if (type === FRAME.datagram) {
      const client = payload.subarray(0, 16);
      this.emit("query", payload.subarray(16), (answer) => this.send(type, id, Buffer.concat([client, answer])));
    } else if (type === FRAME.unanswered) {
      this.emit("unanswered", id);
    } else if (type === FRAME.reply) {
      const errno = payload.readUInt32BE();
      this.requests.get(id)?.(errno === 0 ? null : new Error(getSystemErrorName(-errno)));
      this.requests.delete(id);
    } else {
      this.connections.get(id)?.receive(frame);
    }
  }

  private add(id: number): Connection {
    const connection = new Connection(id, (type, payload) => this.send(type, id, payload));
    this.connections.set(id, connection);
    return connection.on("error", () => {}).on("close", () => this.connections.delete(id));
  }

  private send(type: number, id: number, payload: Buffer = EMPTY): void {
    if (this.isClosed) return;
    const { stdin } = this.streams;
    stdin.cork();
    stdin.write(headerOf({ type, id, payload }));
    stdin.write(payload);
    process.nextTick(() => stdin.uncork());
  }

  private nextId(): number {
    this.lastId = (this.lastId + 2) % 2 ** 32;
    return this.lastId;
  }

  private closedError(): Error {
    return new Error(this.stderrTail.trim() || "the relay has stopped");
  }
}

function toSockaddr({ address, port }: SocketAddress): Buffer {
  const family = familyOf(address);
  const rest = family === FAMILY.ipv4 ? [bytesOf(address), uint32(0, 0)] : [uint32(0), bytesOf(address), uint32(0)];
  return Buffer.concat([native(uint16(family)), uint16(port), ...rest]);
}

function fromSockaddr(bytes: Buffer): SocketAddress {
  const address = bytes.readUInt16LE() === FAMILY.ipv4 ? bytes.subarray(4, 8) : bytes.subarray(8, 24);
  return { address: ipaddr.fromByteArray([...address]).toString(), port: bytes.readUInt16BE(2) };
}
