import { closeSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { RoslinError, settlesWithin } from "@roslin/base";
import {
  diskFullError,
  endChild,
  endProcess,
  exitOf,
  type Home,
  identify,
  installed,
  isAtLeast,
  MIN_FREE_BYTES,
  NATS_VERSIONS,
  openServiceLog,
  type ProcessId,
  randomId,
  readJson,
  replaceFile,
  serviceLog,
  spawnChild,
  versionOf,
  watchDisk,
} from "@roslin/system";
import type { Child } from "../keep-alive.ts";

const ANY_PORT = -1;
const START_MS = 120_000;
const GRACE_MS = 10_000;

/** Kept on disk from one daemon to the next, so that clients can find the broker again after either has died. */
interface BrokerRecord {
  password: string;
  watcherPassword: string;
  port: number;
  process: ProcessId | null;
  /** A current server has opened the store, and so has changed its format. */
  isStoreCurrent?: boolean;
}

export function watcherPassword(home: Home): string {
  return readJson<BrokerRecord>(join(home.folder("broker"), "broker.json"))?.watcherPassword ?? "";
}

/** The private NATS server of one home. Only the process that holds the daemon's lock may use this. */
export class Broker {
  private readonly folder: string;
  private readonly record: BrokerRecord;
  private current: Child | null = null;

  constructor(
    private readonly home: Home,
    private readonly program: string,
  ) {
    this.folder = home.folder("broker");
    const fresh = { password: randomId(24), watcherPassword: randomId(24), port: ANY_PORT, process: null };
    this.record = { ...fresh, ...readJson<BrokerRecord>(join(this.folder, "broker.json")) };
  }

  get url(): string {
    return `nats://roslin:${this.record.password}@127.0.0.1:${this.record.port}`;
  }

  async start(): Promise<Child> {
    // An earlier broker is ended first. Two would both open the store, and both acknowledge writes.
    if (this.record.process) await endProcess(this.record.process, GRACE_MS);
    const canSync = await this.checkVersion();
    const full = diskFullError(this.home, MIN_FREE_BYTES.toStart);
    if (full) throw full;
    const started = await this.launch(this.record.port, canSync).catch((error) => {
      // Once clients know the port, another would be of no use to them.
      if (this.current || this.record.port === ANY_PORT) throw error;
      return this.launch(ANY_PORT, canSync);
    });
    this.current = started;
    const gone = new AbortController();
    void started.exited.then(() => gone.abort());
    watchDisk(this.home, gone.signal).addEventListener("abort", started.stop);
    return started;
  }

  /** Ends the process, which makes the daemon start another. */
  async stop(): Promise<void> {
    await this.current?.stop();
  }

  /** Returns whether the server is current. One that would misread the store is refused before it can write to it. */
  private async checkVersion(): Promise<boolean> {
    const version = await versionOf(this.program);
    if (this.record.isStoreCurrent && !isAtLeast(version, NATS_VERSIONS.readsCurrentStore)) {
      const why = `A newer nats-server has written to ${this.home.path}, and ${this.program} (${version.join(".")}) cannot read that`;
      throw new RoslinError("setup", `${why}. Put nats-server 2.10 or later on your PATH.`);
    }
    const isCurrent = isAtLeast(version, NATS_VERSIONS.current);
    if (isCurrent && !this.record.isStoreCurrent) this.save({ isStoreCurrent: true });
    return isCurrent;
  }

  private async launch(port: number, canSync: boolean): Promise<Child> {
    const { home, record } = this;
    const config = join(this.folder, "nats.conf");
    rmSync(join(this.folder, "ports"), { recursive: true, force: true });
    const ports = home.folder("broker", "ports");
    replaceFile(config, this.configuration(port, canSync));

    const log = openServiceLog(home, "broker");
    const command = [this.program, "-c", config, "-sd", this.folder, "--ports_file_dir", ports];
    // It does not start until its pid is on record, so there can be no orphan that the next daemon cannot find.
    const child = spawnChild("/bin/sh", ["-c", 'read -r go && exec "$@"', "sh", ...command], {
      env: {},
      stdio: ["pipe", log, log],
    });
    closeSync(log);
    const exited = exitOf(child);
    this.save({ process: identify(child.pid ?? 0) });
    child.stdin?.on("error", () => {}).end("go\n");

    for (const untilMs = performance.now() + START_MS; performance.now() < untilMs; ) {
      const [url] = readJson<{ nats: string[] }>(join(ports, `nats-server_${record.process?.pid}.ports`))?.nats ?? [];
      if (url) {
        this.save({ port: Number(new URL(url).port) });
        return { exited, stop: () => endChild(child, exited, GRACE_MS) };
      }
      if (await settlesWithin(exited, 5)) break;
    }
    await endChild(child, exited, 0);
    const path = serviceLog(home, "broker");
    const lastLine = readFileSync(path, "utf8").trim().split("\n").at(-1);
    throw new RoslinError("setup", `nats-server did not start: ${lastLine}\nIts log is ${path}.`);
  }

  /** With `canSync`, it flushes each record before it acknowledges it. An older server refuses that setting. */
  private configuration(port: number, canSync: boolean): string {
    return [
      readFileSync(installed("configs", "nats.conf"), "utf8"),
      `port: ${port}`,
      `ROSLIN_PASSWORD: "${this.record.password}"`,
      `ROSLIN_WATCHER_PASSWORD: "${this.record.watcherPassword}"`,
      readFileSync(installed("configs", "nats-accounts.conf"), "utf8"),
      // The default limit is a share of the space that is free at the start, which may be less than is already stored.
      `jetstream { max_file_store: 1000TB\n${canSync ? "sync_interval: always" : ""} }`,
    ].join("\n");
  }

  private save(change: Partial<BrokerRecord>): void {
    replaceFile(join(this.folder, "broker.json"), JSON.stringify(Object.assign(this.record, change)));
  }
}
