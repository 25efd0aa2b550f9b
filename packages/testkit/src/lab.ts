import { type SpawnOptions, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Context, parseTarget } from "@roslin/client";
import { createContext, Session } from "@roslin/daemon";
import type { CloneView, LogLine, QuestionView, Status, SwarmView } from "@roslin/protocol";
import { cacheFolder, type Env, installed, plainEnvironment, signalProcess } from "@roslin/system";
import { connect, type NatsConnection } from "nats";
import { type Exit, type Running, startProcess } from "./command.ts";
import type { Script } from "./model/script.ts";
import { ModelServer } from "./model/server.ts";
import { type ProcessInfo, processesWith } from "./processes.ts";
import { type Route, Site } from "./site.ts";
import { Tty } from "./tty.ts";
import { until } from "./until.ts";

export const KEY = "sk-test-0123456789abcdefghij";
export const GIT_CONFIG = installed("packages", "testkit", "src", "gitconfig");

/** The result of a command that prints a swarm as JSON. */
export type Outcome = Exit & { view: SwarmView; clone(name: string): CloneView | undefined };

/** A home that is already running, and that a lab uses in place of one of its own. */
export interface Stack {
  home: string;
  /** Calls the CLI as a function. */
  call(args: string[], cwd: string, env: Env): Running;
  /** Removes every swarm and memory, so that the next lab finds the home empty. */
  reset(): Promise<void>;
}

/** The environment of a user who has no key and no model. */
export function testEnvironment(home: string): Env {
  return {
    ...plainEnvironment(process.env),
    // Reading these costs each process a tenth of a second. A test that downloads something puts them back.
    NODE_EXTRA_CA_CERTS: undefined,
    ROSLIN_HOME: home,
    ROSLIN_CACHE: cacheFolder(process.env),
    ROSLIN_MODEL: "none",
    // The tests' set-up has fetched a server, so no test looks for a newer one.
    ROSLIN_NATS_MIRROR: "none:",
  };
}

/** The environment on a shared stack. It has git's settings, since a lab that added them could not borrow the runner. */
export function sharedEnvironment(home: string): Env {
  return { ...testEnvironment(home), GIT_CONFIG_GLOBAL: GIT_CONFIG };
}

/** One user of the real product, with a working folder, a home and an environment. */
export class Lab {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "roslin-lab-")));
  readonly env: Env;
  /** A command that does not end. No other lab has the same, so `sleepers` can count it inside any sandbox. */
  readonly sleep = `sleep 600.${randomInt(1e8, 1e9)}`;
  /** The program that its commands are run under, such as `nsenter` and its flags. */
  prefix: string[] = [];
  private readonly others: Lab[] = [];
  private session: Promise<Session> | undefined;
  private readonly models: ModelServer[] = [];
  private readonly sites: Site[] = [];
  private readonly connections: NatsConnection[] = [];

  /** `sandbox` is what `run` and `launch` use unless told otherwise. */
  constructor(
    public sandbox: string,
    private readonly stack?: Stack,
  ) {
    this.env = stack ? sharedEnvironment(stack.home) : testEnvironment(this.path("home"));
  }

  get context(): Context {
    return createContext(this.folder, this.env, () => {});
  }

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  /** A path in its `ROSLIN_HOME`. */
  home(...parts: string[]): string {
    return join(this.env.ROSLIN_HOME as string, ...parts);
  }

  write(file: string, content: string | Uint8Array): string {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), content);
    return this.path(file);
  }

  /** A file of the workspace, or "" if there is none yet. */
  read(file: string): string {
    return existsSync(this.path("workspace", file)) ? readFileSync(this.path("workspace", file), "utf8") : "";
  }

  /**
   * Runs later commands in a mount namespace where `folder` is a disk of this size, or skips the test. Returns a path
   * by which this process can reach that disk.
   */
  async smallDisk(folder: string, size: string, needs: (what: string, ...command: string[]) => void): Promise<string> {
    const isRoot = process.getuid?.() === 0;
    const own = ["--mount", ...(isRoot ? [] : ["--map-root-user"])];
    needs("a mount namespace, for a small disk", "unshare", ...own, "mount", "-t", "tmpfs", "small", this.folder);
    const mount = `mkdir ${folder} && mount -t tmpfs -o size=${size} small ${folder} && echo && read -r _`;
    const disk = spawn("unshare", [...own, "sh", "-c", mount], { cwd: this.folder });
    await once(disk.stdout, "data");
    this.prefix = [
      "nsenter",
      `--target=${disk.pid}`,
      "--mount",
      "--wd",
      ...(isRoot ? [] : ["--user", "--preserve-credentials"]),
    ];
    return `/proc/${disk.pid}/root${this.path(folder)}`;
  }

  /** Starts a scripted model, and makes it this user's. */
  async model(script: Script, provider: "openai" | "anthropic" = "openai"): Promise<ModelServer> {
    const model = await ModelServer.start(script);
    this.models.push(model);
    const prefix = provider.toUpperCase();
    Object.assign(this.env, {
      ROSLIN_MODEL: `${provider}/scripted`,
      [`${prefix}_BASE_URL`]: model.url,
      [`${prefix}_API_KEY`]: KEY,
    });
    return model;
  }

  async site(routes: Record<string, Route>): Promise<Site> {
    const site = await Site.start(routes);
    this.sites.push(site);
    return site;
  }

  /** Starts a command as a process, even on a shared stack. */
  start(args: string[], options: SpawnOptions = {}): Running {
    const command = [...this.prefix, process.execPath, installed("dist", "cli.js"), ...args];
    return startProcess(command, { cwd: this.folder, env: this.env, ...options });
  }

  /** Starts a command: as a function on a shared stack, and otherwise as a process. */
  command(args: string[], cwd = this.folder): Running {
    // The shared worker knows only the models of a new swarm's goal. Any other needs this lab's environment.
    const changesModel = args.includes("--model") || (args[0] === "resume" && args.includes("--file"));
    return this.stack && !changesModel ? this.stack.call(args, cwd, this.env) : this.start(args, { cwd });
  }

  /** Starts `up`, `ui`, `worker`, `supervisor` or `runner`, and waits until it says that it is ready. */
  async serve(...args: string[]): Promise<Running> {
    const running = this.start(args);
    const isReady = () => / is up|has joined/.test(running.output.stderr);
    let hasEnded = false;
    void running.ended.then(() => {
      hasEnded = true;
    });
    await until(() => hasEnded || isReady());
    if (!isReady()) throw new Error(`roslin ${args[0]} did not start:\n${running.output.stderr}`);
    return running;
  }

  /** Another machine: a folder, a home and an environment apart from this one's. It is closed with this one. */
  machine(env: Env = {}): Lab {
    const other = new Lab(this.sandbox);
    Object.assign(other.env, env);
    this.others.push(other);
    return other;
  }

  roslin(...args: string[]): Promise<Exit> {
    return this.command(args).ended;
  }

  /** A command at a terminal. */
  tty(...args: string[]): Tty {
    return new Tty([process.execPath, installed("dist", "cli.js"), ...args], this.folder, this.env);
  }

  /** A line of shell at a terminal, in which `roslin` is the command. */
  shell(line: string): Tty {
    const command = `roslin() { '${process.execPath}' '${installed("dist", "cli.js")}' "$@"; }; ${line}`;
    return new Tty(["/bin/sh", "-c", command], this.folder, this.env);
  }

  /** Starts `roslin run` on a goal, as the swarm "test" unless `flags` name another. */
  launch(goal: string, ...flags: string[]): Running & { outcome: Promise<Outcome> } {
    const file = this.write(`goal-${Math.random().toString(36).slice(2)}.yaml`, goal);
    const running = this.command(["run", file, "--name", "test", "--sandbox", this.sandbox, "--json", ...flags]);
    const outcome = running.ended.then(toOutcome);
    // A test that kills the command does not look at this.
    outcome.catch(() => {});
    return Object.assign(running, { outcome });
  }

  run(goal: string, ...flags: string[]): Promise<Outcome> {
    return this.launch(goal, ...flags).outcome;
  }

  /** Runs a command with `--json`, and parses what it prints. */
  async json(...args: string[]): Promise<Outcome> {
    return toOutcome(await this.roslin(...args, "--json"));
  }

  /** A session with the lab's stack. While it is open the stack stays up, and commands start faster. */
  client(): Promise<Session> {
    this.session ??= Session.connect(this.context);
    return this.session;
  }

  /** Waits until a swarm, or with "test/CLONE" one clone, has this status. */
  async reaches(status: Status, target = "test"): Promise<SwarmView> {
    const client = await this.client();
    const named = parseTarget(target);
    return until(async () => {
      const view = await client.status(named).catch(() => null);
      return (named.clone ? view?.clones[0] : view)?.status === status ? view : null;
    });
  }

  /** Waits for the question of this number in the swarm "test". */
  async question(number: number): Promise<QuestionView> {
    const client = await this.client();
    const look = () => client.status({ swarm: "test" }).catch(() => null);
    return until(async () => (await look())?.questions.find((each) => each.number === number));
  }

  /** A clone's log, from its file. */
  log(clone: string, swarm = "test"): LogLine[] {
    const file = this.home("logs", swarm, `${clone}.log`);
    return existsSync(file)
      ? readFileSync(file, "utf8")
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : [];
  }

  /** The messages of one type in a clone's log. */
  said(clone: string, type = "notice"): string[] {
    return this.log(clone).flatMap((line) => (line.type === type ? [line.msg] : []));
  }

  /** The pid of a clone's `epoch`th process, once it has started. */
  pidOf(clone: string, epoch = 1): Promise<number> {
    return until(() => this.log(clone).find((line) => line.type === "started" && line.epoch === epoch)?.pid as number);
  }

  /** The lab's live processes whose command line has this text. */
  processes(named = ""): ProcessInfo[] {
    // Those of a shared stack outlive the test, so an assertion that none is left could never fail.
    if (this.stack) throw new Error("A lab on a shared stack has no processes of its own. Tag the test own-stack.");
    return processesWith(this.folder, named);
  }

  /** The processes that its commands have left: all of them, or on a shared stack those of clones and sandboxes. */
  leftovers(): ProcessInfo[] {
    return this.stack ? [...this.cloneProcesses(), ...processesWith(this.folder)] : this.processes();
  }

  /** The processes that run a clone. Spares are not among them. */
  cloneProcesses(): ProcessInfo[] {
    return processesWith(this.home(), "roslin clone");
  }

  /** How many processes run `sleep`. */
  sleepers(): number {
    return processesWith(this.sleep, this.sleep).filter(({ command }) => command.startsWith(this.sleep)).length;
  }

  /** Kills all of its processes. They are stopped first, so that none reacts to the death of another. */
  async killAll(): Promise<void> {
    for (const { pid } of this.processes()) signalProcess(pid, "SIGSTOP");
    await this.killRemaining();
  }

  /** The files in its home that hold this text. */
  storedWith(text: string): string[] {
    return readdirSync(this.home(), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .filter((path) => readFileSync(path).includes(text));
  }

  /** A plain NATS client, connected as the docs say to. */
  async nats(): Promise<NatsConnection> {
    const settings = JSON.parse((await this.roslin("env", "--json")).stdout);
    const { host, username: user, password: pass } = new URL(settings.url);
    const connection = await connect({ servers: host, user, pass, tls: settings.ca && { caFile: settings.ca } });
    this.connections.push(connection);
    return connection;
  }

  /** Throws if a model was sent something that a provider would refuse. */
  async close(): Promise<void> {
    for (const connection of this.connections) await connection.close();
    // First, or it would start another daemon when this one is killed.
    await (await this.session)?.close();
    for (const other of this.others.toReversed()) await other.close();
    await this.stack?.reset();
    for (const server of [...this.models, ...this.sites]) server.close();
    await this.killRemaining();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
    const faults = this.models.flatMap((model) => model.faults);
    if (faults.length > 0) throw new Error(`The model server refused requests:\n${faults.join("\n")}`);
  }

  private killRemaining(): Promise<boolean> {
    return until(() => processesWith(this.folder).filter(({ pid }) => signalProcess(pid, "SIGKILL")).length === 0);
  }
}

function toOutcome(ended: Exit): Outcome {
  if (!ended.stdout.startsWith("{")) throw new Error(`roslin exited with ${ended.code} and no JSON:\n${ended.stderr}`);
  const view = JSON.parse(ended.stdout) as SwarmView;
  return { ...ended, view, clone: (name) => view.clones.find((clone) => clone.name === name) };
}
