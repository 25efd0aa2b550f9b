import { type SpawnOptions, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Context, parseTarget } from "@roslin/client";
import { createContext, Session } from "@roslin/daemon";
import type { CloneView, LogLine, Status, SwarmView } from "@roslin/protocol";
import { cacheFolder, type Env, installed, plainEnvironment, signalProcess } from "@roslin/system";
import { connect, type NatsConnection } from "nats";
import type { Script } from "./model/script.ts";
import { ModelServer } from "./model/server.ts";
import { type Found, processesWith } from "./processes.ts";
import { type Route, Site } from "./site.ts";
import { Tty } from "./tty.ts";
import { until } from "./until.ts";

export const KEY = "sk-test-0123456789abcdefghij";

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Running {
  pid: number;
  output: { stdout: string; stderr: string };
  ended: Promise<Ended>;
  kill(signal: NodeJS.Signals): void;
}

export type Outcome = Ended & { view: SwarmView; clone(name: string): CloneView | undefined };

/** A user of the real product: a folder, a home and an environment of their own, with no key and no Docker engine. */
export class Lab {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "roslin-lab-")));
  readonly env: Env = {
    ...plainEnvironment(process.env),
    // Reading these costs each process a tenth of a second. A test that downloads something puts them back.
    NODE_EXTRA_CA_CERTS: undefined,
    ROSLIN_HOME: join(this.folder, "home"),
    ROSLIN_CACHE: cacheFolder(process.env),
    ROSLIN_MODEL: "none",
    // The tests' set-up has fetched a server. No test is to look for a newer one.
    ROSLIN_NATS_MIRROR: "none:",
  };
  /** A command that does not end. No other lab has the same, so `sleepers` can count it inside any sandbox. */
  readonly sleep = `sleep 600.${randomInt(1e8, 1e9)}`;
  /** What its commands are run under, such as `nsenter` and its flags. */
  prefix: string[] = [];
  private readonly others: Lab[] = [];
  private joined: Promise<Session> | undefined;
  private readonly models: ModelServer[] = [];
  private readonly sites: Site[] = [];
  private readonly connections: NatsConnection[] = [];

  /** `sandbox` is what `run` and `launch` use unless told otherwise. */
  constructor(public sandbox: string) {}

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

  /** Runs its commands where `folder` is a disk of this size, or skips the test. Returns that folder as seen from here. */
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

  start(args: string[], options: SpawnOptions = {}): Running {
    const settings = { cwd: this.folder, env: this.env, ...options };
    const [program = "", ...words] = [...this.prefix, process.execPath, installed("dist", "cli.js"), ...args];
    const child = spawn(program, words, {
      ...settings,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        output[name] += text;
      });
    }
    const ended = new Promise<Ended>((resolve) => child.on("close", (code) => resolve({ code, ...output })));
    return { pid: child.pid ?? 0, output, ended, kill: (signal) => child.kill(signal) };
  }

  /** Starts `up`, `ui`, `worker`, `supervisor` or `runner`, and waits until it says that it is there. */
  async serve(...args: string[]): Promise<Running> {
    const running = this.start(args);
    const isThere = () => / is up|has joined/.test(running.output.stderr);
    let hasEnded = false;
    void running.ended.then(() => {
      hasEnded = true;
    });
    await until(() => hasEnded || isThere());
    if (!isThere()) throw new Error(`roslin ${args[0]} did not start:\n${running.output.stderr}`);
    return running;
  }

  /** Another machine: a folder, a home and an environment apart from this one's. It is closed with this one. */
  machine(env: Env = {}): Lab {
    const other = new Lab(this.sandbox);
    Object.assign(other.env, env);
    this.others.push(other);
    return other;
  }

  roslin(...args: string[]): Promise<Ended> {
    return this.start(args).ended;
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
    const running = this.start(["run", file, "--name", "test", "--sandbox", this.sandbox, "--json", ...flags]);
    const outcome = running.ended.then(toOutcome);
    // A test that kills the command does not look at this.
    outcome.catch(() => {});
    return { ...running, outcome };
  }

  run(goal: string, ...flags: string[]): Promise<Outcome> {
    return this.launch(goal, ...flags).outcome;
  }

  /** Any command that prints a swarm. */
  async json(...args: string[]): Promise<Outcome> {
    return toOutcome(await this.roslin(...args, "--json"));
  }

  /** The library's client. While it is open the stack stays up, and commands start faster. */
  client(): Promise<Session> {
    this.joined ??= Session.connect(this.context);
    return this.joined;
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

  /** What a clone's log says, of one type. */
  said(clone: string, type = "notice"): string[] {
    return this.log(clone).flatMap((line) => (line.type === type ? [line.msg] : []));
  }

  /** The pid of a clone's `epoch`th process, once it has started. */
  pidOf(clone: string, epoch = 1): Promise<number> {
    return until(() => this.log(clone).find((line) => line.type === "started" && line.epoch === epoch)?.pid as number);
  }

  processes(named = ""): Found[] {
    return processesWith(this.folder).filter(({ command }) => command.includes(named));
  }

  sleepers(): number {
    return processesWith(this.sleep).filter(({ command }) => command.startsWith(this.sleep)).length;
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
    // First, or it would start another keeper when this one is killed.
    await (await this.joined)?.close();
    for (const other of this.others.toReversed()) await other.close();
    for (const server of [...this.models, ...this.sites]) server.close();
    await until(() => this.processes().filter(({ pid }) => signalProcess(pid, "SIGKILL")).length === 0);
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
    const faults = this.models.flatMap((model) => model.faults);
    if (faults.length > 0) throw new Error(`The model server refused requests:\n${faults.join("\n")}`);
  }
}

function toOutcome(ended: Ended): Outcome {
  if (!ended.stdout.startsWith("{")) throw new Error(`roslin exited with ${ended.code} and no JSON:\n${ended.stderr}`);
  const view = JSON.parse(ended.stdout) as SwarmView;
  return { ...ended, view, clone: (name) => view.clones.find((clone) => clone.name === name) };
}

/** A goal whose model is the lab's scripted one, with these settings in its profile. */
export function using(settings: string, rest = "goal: g"): string {
  return `models: {m: {id: scripted, ${settings}}}\nmodel: m\n${rest}`;
}
