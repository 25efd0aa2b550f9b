import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { connect, isIP, type Server, type Socket } from "node:net";
import { type SecureContextOptions, TLSSocket } from "node:tls";
import { runProgram } from "@roslin/system";
import type { Lab } from "./lab.ts";

const AS_ROOT = process.getuid?.() === 0;
export const UNSHARE = ["unshare", "--net", "--mount", ...(AS_ROOT ? [] : ["--map-root-user"])];

/** Runs in the namespace. It hands each socket that it is asked to listen on to its parent, which serves it. */
const LISTENER = `
  process.on("disconnect", () => process.exit()).on("message", (where) => {
    const server = require("node:net").createServer().listen(where, () => process.send("listening", server, () => server.close()));
  });
  process.send("ready");`;

/**
 * A network namespace with no way out, in which a lab's commands then run. Any address can be given a server there, so a
 * test can use public and private ones, and nothing reaches the real ones even if the product's guard is broken.
 */
export class Internet {
  /** The address and port of each connection that a server has accepted. */
  readonly connections: string[] = [];
  private readonly servers: Server[] = [];
  private readonly sockets: Socket[] = [];

  private constructor(
    private readonly lab: Lab,
    private readonly child: ChildProcess,
  ) {}

  static async open(lab: Lab): Promise<Internet> {
    const hosts = lab.write("etc/hosts", "127.0.0.1 localhost\n");
    const resolver = lab.write("etc/resolv.conf", "nameserver 127.0.0.1\n");
    const setUp =
      'ip link set lo up && mount --bind "$1" /etc/hosts && mount --bind "$2" /etc/resolv.conf && shift 2 && exec "$@"';
    const [program = "", ...args] = [
      ...UNSHARE,
      "sh",
      "-c",
      setUp,
      "sh",
      hosts,
      resolver,
      process.execPath,
      "-e",
      LISTENER,
    ];
    const child = spawn(program, args, { cwd: lab.folder, stdio: ["ignore", "inherit", "inherit", "ipc"] });
    await once(child, "message");
    const asUser = AS_ROOT ? [] : ["--user", "--preserve-credentials"];
    lab.prefix = ["nsenter", `--target=${child.pid}`, "--net", "--mount", "--wd", ...asUser];
    for (const name of Object.keys(lab.env)) if (/_proxy$/i.test(name)) lab.env[name] = undefined;
    return new Internet(lab, child);
  }

  /** Runs a program as the user of this network's machine would, outside any sandbox. */
  run(...command: string[]): Promise<string> {
    const [program = "", ...args] = [...this.lab.prefix, ...command];
    return runProgram(program, args);
  }

  name(address: string, ...names: string[]): void {
    appendFileSync(this.lab.path("etc/hosts"), `${address} ${names.join(" ")}\n`);
  }

  /** `where` is an address and a port, as in `10.0.0.5:80` or `[fd00::5]:80`, or `@NAME` for an abstract socket. */
  async listen(where: string, serve: (socket: Socket) => void): Promise<void> {
    const [, host = "", port] = /^\[?(.*?)\]?:(\d+)$/.exec(where) ?? [];
    const flags = isIP(host) === 6 ? ["nodad"] : [];
    if (port && !/^(127\.|::1$)/.test(host)) await this.run("ip", "address", "replace", host, "dev", "lo", ...flags);
    this.child.send(port ? { host, port: Number(port) } : { path: where.replace("@", "\0") });
    const [, server] = (await once(this.child, "message")) as [string, Server];
    this.servers.push(server);
    server.on("connection", (socket) => {
      socket.allowHalfOpen = true;
      this.connections.push(where);
      this.sockets.push(socket.on("error", () => {}));
      serve(socket);
    });
  }

  /** Makes one of this process's servers on loopback reachable at `where`, with `tls` behind TLS. */
  expose(where: string, url: string, tls?: SecureContextOptions): Promise<void> {
    return this.listen(where, (socket) => {
      const client = tls ? new TLSSocket(socket, { isServer: true, ...tls }) : socket;
      const server = connect(Number(new URL(url).port), "127.0.0.1");
      for (const each of [client, server]) this.sockets.push(each.on("error", () => socket.destroy()));
      client.pipe(server).pipe(client);
    });
  }

  close(): void {
    for (const server of this.servers) server.close();
    for (const socket of this.sockets) socket.destroy();
    this.child.kill("SIGKILL");
  }
}
