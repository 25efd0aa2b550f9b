import { signalProcess } from "@roslin/system";
import { Brokers, KEY, Lab, ModelServer, type Running, until } from "@roslin/testkit/cluster";
import { CENTRE, Link } from "./network.ts";
import { script } from "./workload.ts";

export interface StageSettings {
  /** The path of a nats-server. */
  program: string;
  brokers: number;
  hosts: number;
  /** Each host has a network namespace, which needs this process to be in one. */
  isNetworked: boolean;
  modelMs: number;
  /** Gives the URL that Roslin is to use for the brokers. */
  through?(url: string): Promise<string>;
}

/** A machine that runs one long-lived command. */
export class Machine {
  running!: Running;

  constructor(
    readonly name: string,
    readonly lab: Lab,
    private readonly command: string[],
    readonly link: Link | null = null,
  ) {
    lab.prefix = link?.prefix ?? [];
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
}

/** Brokers, two supervisors, hosts that run `roslin worker`, a model, and a user's machine that runs nothing. */
export class Stage {
  private constructor(
    readonly user: Lab,
    readonly brokers: Brokers,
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
    modelMs,
    through,
  }: StageSettings): Promise<Stage> {
    const user = new Lab("bwrap");
    const address = isNetworked ? CENTRE : "127.0.0.1";
    const brokers = await Brokers.start({ program, folder: user.machine().folder, count, address });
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
      hosts.push(new Machine(`h${hosts.length + 1}`, lab, ["worker", "--slots", "6"], link));
    }
    const stage = new Stage(user, brokers, model, supervisors, hosts, hooks);
    await Promise.all(stage.machines.map((machine) => machine.boot())).catch(async (error) => {
      await stage.close();
      throw error;
    });
    return stage;
  }

  get machines(): Machine[] {
    return [...this.supervisors, ...this.hosts];
  }

  async close(): Promise<void> {
    this.model.close();
    await this.user.close();
    for (const { link } of this.hosts) link?.close();
  }
}
