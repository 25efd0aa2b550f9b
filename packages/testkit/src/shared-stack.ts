import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { isDeepStrictEqual } from "node:util";
import { type CliProcess, runCli } from "@roslin/cli";
import { type Context, createContext, LocalNodes, Session, SwarmHost } from "@roslin/daemon";
import { parseModelName, type SwarmSpec } from "@roslin/protocol";
import { type Env, pick } from "@roslin/system";

import { collectOutput, type Running } from "./command.ts";
import { KEY, type Stack, sharedEnvironment } from "./lab.ts";

const startSwarmHost = SwarmHost.start;

const MODEL_VARIABLE = /^(ROSLIN_MODEL|(OPENAI|ANTHROPIC)_(BASE_URL|API_KEY))$/;
const PROVIDERS = ["OPENAI", "ANTHROPIC"];
/** The folders of a home that hold what its swarms have left. */
const SWARM_FOLDERS = ["logs", "reports", "snapshots", "sandboxes", "grants", "claims"];

/**
 * A home whose daemon, broker and supervisor serve many tests, one test at a time. So do one worker and one runner: a
 * command that runs in this process borrows them in place of a new swarm host, if that would make no difference to it.
 */
export class SharedStack implements Stack {
  private readonly commands: Promise<unknown>[] = [];
  private isLent = false;

  private constructor(
    private readonly session: Session,
    private readonly nodes: LocalNodes,
  ) {
    SwarmHost.start = (context) =>
      this.canServe(context) ? (this.lend(context.env) as SwarmHost) : startSwarmHost(context);
  }

  static async start(): Promise<SharedStack> {
    const home = realpathSync(mkdtempSync(join(tmpdir(), "roslin-stack-")));
    const env = sharedEnvironment(home);
    // A model that `withModelOf` has missed fails on this address, and is not sent to the real provider.
    for (const name of PROVIDERS) Object.assign(env, { [`${name}_API_KEY`]: KEY, [`${name}_BASE_URL`]: "unset" });
    const context = createContext(home, env, () => {});
    const nodes = new LocalNodes(context);
    const session = await Session.connect(context);
    await nodes.serve(session.connection);
    return new SharedStack(session, nodes);
  }

  get home(): string {
    return this.session.context.home.path;
  }

  call(args: string[], cwd: string, env: Env): Running {
    const streams = { stdout: new PassThrough(), stderr: new PassThrough() };
    const output = collectOutput(streams);
    const given = { args, cwd, env: pick(env, () => true), stdin: () => Readable.from([]), ...streams };
    const ended = runCli(given as unknown as CliProcess).then((code) => ({ code, ...output }));
    this.commands.push(ended);
    const refuse = (): never => {
      throw new Error("This command is not a process. Tag the test own-stack.");
    };
    return {
      output,
      ended,
      kill: refuse,
      get pid() {
        return refuse();
      },
    };
  }

  async reset(): Promise<void> {
    await this.stopSwarms().catch((cause) => {
      throw new Error(`The shared stack has failed. Its logs end with:\n${this.endsOfLogs()}`, { cause });
    });
    await Promise.allSettled(this.commands.splice(0));
    await this.removeSwarms();
    if ((await this.session.bus.memories.names()).length === 0) return;
    const { code, stderr } = await this.call(["memory", "forget", "--all"], this.home, this.session.context.env).ended;
    if (code !== 0) throw new Error(stderr);
  }

  async close(): Promise<void> {
    SwarmHost.start = startSwarmHost;
    await this.nodes.stop();
    await this.session.close();
    rmSync(this.home, { recursive: true, force: true });
  }

  private endsOfLogs(): string {
    const folder = join(this.home, "system");
    return readdirSync(folder)
      .map((name) => `${name}:\n${readFileSync(join(folder, name), "utf8").slice(-2000)}`)
      .join("\n");
  }

  /** This also ends the commands that follow them. */
  private async stopSwarms(): Promise<void> {
    const { session } = this;
    for (const { swarm } of await session.call("list", null)) {
      const { key } = await session.call("find", { swarm });
      await session.call("stop", { id: randomUUID(), swarm });
      await session.rested(key);
    }
  }

  private async removeSwarms(): Promise<void> {
    const { session } = this;
    for (const { swarm } of await session.call("list", null)) {
      const { key } = await session.call("remove", { swarm });
      await this.nodes.runner.call("discard", { key, withFolders: true });
    }
    for (const name of SWARM_FOLDERS) rmSync(join(this.home, name), { recursive: true, force: true });
  }

  /** Whether a new worker and runner would have the same environment as the shared ones, except for the model. */
  private canServe({ env, secretFiles }: Context): boolean {
    const withoutModel = (all: Env) => pick(all, (name) => !MODEL_VARIABLE.test(name));
    return (
      !this.isLent &&
      secretFiles.length === 0 &&
      env.ROSLIN_MODEL !== undefined &&
      PROVIDERS.every((name) => env[`${name}_API_KEY`] === (env[`${name}_BASE_URL`] && KEY)) &&
      isDeepStrictEqual(withoutModel(env), withoutModel(this.session.context.env))
    );
  }

  private lend(env: Env): Pick<SwarmHost, keyof SwarmHost> {
    const { nodes, session } = this;
    const takeBack = () => {
      this.isLent = false;
    };
    this.isLent = true;
    return {
      prepare: (spec) => nodes.prepare(withModelOf(env, spec)),
      serve: async () => nodes.name,
      async detach(key) {
        session.stateWhen(key, ({ swarmHost }) => swarmHost !== nodes.name).then(takeBack, takeBack);
      },
      stop: async () => takeBack(),
    };
  }
}

/**
 * Writes the model and the addresses that `env` names into the spec, because the shared worker cannot be given that
 * environment. Each test's model has an address of its own, so nothing that the worker or the supervisor learns about
 * one (its window, its rate limit, the fields that it refuses) carries over to another test.
 */
function withModelOf(env: Env, spec: SwarmSpec): SwarmSpec {
  const model = spec.model ?? parseModelName(env.ROSLIN_MODEL as string);
  return JSON.parse(JSON.stringify({ ...spec, model }), (_key, value) => {
    const baseUrl = value?.provider && env[`${value.provider.toUpperCase()}_BASE_URL`];
    return baseUrl ? { baseUrl, ...value } : value;
  });
}
