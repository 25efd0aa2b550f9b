import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exitOf, installed } from "@roslin/system";
import { freePort, until } from "./until.ts";

interface Node {
  ports: Record<"client" | "route" | "monitor", number>;
  running?: { child: ChildProcess; exited: Promise<string> };
}

export interface BrokersSettings {
  program: string;
  folder: string;
  count: number;
  address?: string;
  /** More of each node's configuration. */
  extra?: string;
}

/** NATS servers that are not Roslin's own, as a user's cluster is, with the accounts that Roslin ships. */
export class Brokers {
  private constructor(
    private readonly settings: Required<BrokersSettings>,
    private readonly nodes: Node[],
  ) {}

  static async start(settings: BrokersSettings): Promise<Brokers> {
    const nodes: Node[] = [];
    while (nodes.length < settings.count)
      nodes.push({ ports: { client: await freePort(), route: await freePort(), monitor: await freePort() } });
    const brokers = new Brokers({ address: "127.0.0.1", extra: "", ...settings }, nodes);
    await brokers.reviveAll();
    return brokers;
  }

  get folder(): string {
    return this.settings.folder;
  }

  get url(): string {
    return this.nodes.map(({ ports }) => `nats://roslin:secret@${this.settings.address}:${ports.client}`).join(",");
  }

  /** Resolves when the node has caught up with the others. */
  async revive(at: number): Promise<void> {
    const node = this.nodes[at] as Node;
    const folder = join(this.settings.folder, `nats-${at}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "nats.conf"), this.configuration(at, node));
    const log = openSync(join(folder, "log"), "a");
    const child = spawn(this.settings.program, ["-c", "nats.conf"], {
      cwd: folder,
      env: {},
      stdio: ["ignore", log, log],
    });
    closeSync(log);
    node.running = { child, exited: exitOf(child) };
    const health = () => this.monitor(at, "healthz");
    await until(async () => (await health())?.status === "ok", 120_000).catch(async () => {
      throw new Error(`nats-${at} did not become healthy: ${(await health())?.error}`);
    });
  }

  async reviveAll(): Promise<void> {
    await Promise.all(this.nodes.map((_, at) => this.revive(at)));
  }

  async kill(at: number): Promise<void> {
    const { running } = this.nodes[at] as Node;
    running?.child.kill("SIGKILL");
    await running?.exited;
  }

  async close(): Promise<void> {
    await Promise.all(this.nodes.map((_, at) => this.kill(at)));
  }

  /** A page of the node's monitoring. Null if it does not answer. */
  monitor(at: number, page: string): Promise<Record<string, unknown> | null> {
    return fetch(`http://127.0.0.1:${this.nodes[at]?.ports.monitor}/${page}`, { signal: AbortSignal.timeout(5000) })
      .then((response) => response.json() as Promise<Record<string, unknown>>)
      .catch(() => null);
  }

  private configuration(at: number, { ports }: Node): string {
    const routes = this.nodes.map((other) => `"nats://127.0.0.1:${other.ports.route}"`);
    return [
      `server_name: nats-${at}`,
      `listen: "${this.settings.address}:${ports.client}"`,
      `http: "127.0.0.1:${ports.monitor}"`,
      'jetstream { store_dir: "." }',
      this.nodes.length > 1 ? `cluster { name: test, listen: "127.0.0.1:${ports.route}", routes: [${routes}] }` : "",
      'ROSLIN_PASSWORD: "secret"\nROSLIN_WATCHER_PASSWORD: "looking"',
      readFileSync(installed("configs", "nats-accounts.conf"), "utf8"),
      this.settings.extra,
    ].join("\n");
  }
}
