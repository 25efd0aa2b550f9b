import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isCurrent, NATS_SERVER, signalProcess } from "@roslin/system";
import { Brokers, KEY, Lab, ModelServer, type Running, until } from "@roslin/testkit/cluster";
import { Disk } from "./disk.ts";
import { CENTRE, Link } from "./network.ts";
import { script } from "./workload.ts";

export interface StageSettings {
  /** The path of a nats-server. */
  program: string;
  brokers: number;
  hosts: number;
  /** Each host has a network namespace, which needs this process to be in one. */
  isNetworked: boolean;
  /** Each host and broker has a disk that can lose power, which needs this process to have a mount namespace. */
  hasDisks?: boolean;
  modelMs: number;
  /** Gives the URL that Roslin is to use for the brokers. */
  through?(url: string): Promise<string>;
}

/** By default a server may use only a share of its disk, which here is less than Roslin's streams reserve. */
const BROKERS_FLUSH = 'jetstream { store_dir: ".", max_file_store: 1TB, sync_interval: always }';
/** Runs a command with the boot id in the file `$0`. bwrap can mount a /proc only if one with nothing over it is in view. */
const WITH_BOOT_ID = `mkdir -p "$0.proc" && mount -t proc proc "$0.proc" &&
  mount --bind "$0" /proc/sys/kernel/random/boot_id && exec "$@"`;

/** A machine that runs one long-lived command. */
export class Machine {
  running!: Running;
  /** The tags of the commands that it ran before its last power cut. */
  private readonly ranBefore: string[] = [];

  constructor(
    readonly name: string,
    readonly lab: Lab,
    private readonly command: string[],
    readonly link: Link | null = null,
    readonly disk: Disk | null = null,
  ) {
    const booted = disk ? ["unshare", "--mount", "sh", "-c", WITH_BOOT_ID, this.newBootId()] : [];
    lab.prefix = [...(link?.prefix ?? []), ...booted];
  }

  /** The tag of each command that has run on it, as often as it has. */
  get ran(): string[] {
    return [...this.ranBefore, ...this.traces().flatMap(linesOf)];
  }

  async boot(): Promise<void> {
    this.running = await this.lab.serve(...this.command, "--name", this.name);
  }

  /** All its processes, or those whose command line has `named`. */
  signal(signal: NodeJS.Signals, named = ""): void {
    for (const { pid } of this.lab.processes(named)) signalProcess(pid, signal);
  }

  async die(): Promise<void> {
    // Stopped first, so that none sees another die and tidies up.
    this.signal("SIGSTOP");
    await until(() => {
      this.signal("SIGKILL");
      return this.lab.processes().length === 0;
    });
  }

  async losePower(): Promise<void> {
    await this.die();
    // The traces are the checker's, so they are taken off the disk before it can lose them.
    this.ranBefore.push(...this.traces().flatMap(linesOf));
    this.disk?.losePower();
    for (const file of this.traces()) rmSync(file, { force: true });
    this.newBootId();
  }

  private newBootId(): string {
    return this.lab.write("boot-id", `${randomUUID()}\n`);
  }

  private traces(): string[] {
    const inside = (folder: string) =>
      existsSync(folder)
        ? readdirSync(folder, { withFileTypes: true }).flatMap((each) =>
            each.isDirectory() ? join(folder, each.name) : [],
          )
        : [];
    return inside(this.lab.home("sandboxes"))
      .flatMap(inside)
      .map((clone) => join(clone, "home", "ran"));
  }
}

/** A write that a power cut interrupted can leave zeros in place of its line and of the newline. */
export function linesOf(file: string): string[] {
  return existsSync(file)
    ? readFileSync(file, "utf8")
        .split(/[\n\0]/)
        .filter(Boolean)
    : [];
}

/** Brokers, two supervisors, hosts that run `roslin worker`, a model, and a user's machine that runs nothing. */
export class Stage {
  private constructor(
    readonly user: Lab,
    readonly brokers: Brokers,
    readonly brokerDisks: Disk[],
    readonly model: ModelServer,
    readonly supervisors: Machine[],
    readonly hosts: Machine[],
    /** Lets a test hold a reply back. */
    readonly hooks: { beforeReply?(clone: string, step: number): Promise<void> },
  ) {}

  static async build({
    program,
    brokers: count,
    hosts: many,
    isNetworked,
    hasDisks,
    modelMs,
    through,
  }: StageSettings): Promise<Stage> {
    const user = new Lab("bwrap");
    const address = isNetworked ? CENTRE : "127.0.0.1";
    const { folder } = user.machine();
    const flushes = await isCurrent(NATS_SERVER, program);
    const length = hasDisks ? count : 0;
    const brokerDisks = Array.from({ length }, (_, at) => new Disk(join(folder, `nats-${at}`, "jetstream")));
    const brokers = await Brokers.start({ program, folder, count, address, extra: flushes ? BROKERS_FLUSH : "" });
    const hooks: Stage["hooks"] = {};
    const model = await ModelServer.start(async (turn) => {
      await hooks.beforeReply?.(turn.clone, turn.step);
      return script(turn, modelMs);
    }, address);
    const cluster = { ROSLIN_NATS_URL: (await through?.(brokers.url)) ?? brokers.url };
    Object.assign(user.env, cluster, { ROSLIN_MODEL: "openai/scripted" });

    const supervisors = ["s1", "s2"].map((name) => new Machine(name, user.machine(cluster), ["supervisor"]));
    const hosts: Machine[] = [];
    while (hosts.length < many) {
      const lab = user.machine({ ...cluster, OPENAI_BASE_URL: model.url, OPENAI_API_KEY: KEY });
      const link = isNetworked ? await Link.open(hosts.length) : null;
      const disk = hasDisks ? new Disk(lab.home()) : null;
      hosts.push(new Machine(`h${hosts.length + 1}`, lab, ["worker", "--slots", "6"], link, disk));
    }
    const stage = new Stage(user, brokers, brokerDisks, model, supervisors, hosts, hooks);
    await Promise.all(stage.machines.map((machine) => machine.boot())).catch(async (error) => {
      await stage.close();
      throw error;
    });
    return stage;
  }

  get machines(): Machine[] {
    return [...this.supervisors, ...this.hosts];
  }

  async losePower(): Promise<void> {
    const { machines, brokers, brokerDisks } = this;
    for (const machine of machines) machine.signal("SIGSTOP");
    await brokers.close();
    for (const disk of brokerDisks) disk.losePower();
    await Promise.all(machines.map((machine) => machine.losePower()));
  }

  async boot(): Promise<void> {
    await this.brokers.reviveAll();
    await Promise.all(this.machines.map((machine) => machine.boot()));
  }

  async close(): Promise<void> {
    this.model.close();
    await Promise.all([this.brokers.close(), ...this.hosts.map((host) => host.die())]);
    for (const disk of [...this.brokerDisks, ...this.hosts.map((host) => host.disk)]) disk?.close();
    await this.user.close();
    for (const { link } of this.hosts) link?.close();
  }
}
