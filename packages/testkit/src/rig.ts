import { Bus } from "@roslin/bus";
import type { Context } from "@roslin/client";
import { LocalNodes, Session } from "@roslin/daemon";
import {
  answered,
  type CommandRequest,
  type CommandResult,
  DEFAULT_SANDBOX,
  type FileAction,
  type JobRequest,
  type RunnerCalls,
  type SandboxConfig,
  type SandboxSpec,
} from "@roslin/protocol";

/** A real runner on a real broker, with no swarm. Its user makes the calls that a clone would make. */
export class Rig {
  private clones = 0;
  /** A swarm has one workspace, so each folder gets a key of its own. */
  private readonly keys = new Map<string, string>();

  private constructor(
    private readonly session: Session,
    readonly bus: Bus,
    readonly nodes: LocalNodes,
  ) {}

  static async start(context: Context): Promise<Rig> {
    const session = await Session.connect(context);
    const nodes = new LocalNodes(context);
    await nodes.serve(session.connection);
    return new Rig(session, await Bus.connect(session.connection, "rig"), nodes);
  }

  sandbox(workspace: string, spec: Partial<SandboxSpec>): SandboxClient {
    const config = {
      spec: { ...DEFAULT_SANDBOX, ...spec },
      workspace: { path: workspace, machine: null, hidden: [], mode: "shared" as const, origin: null },
      env: spec.env ?? {},
      protect: [],
      itemEnv: {},
      needsPlainCopy: false,
    };
    const key = this.keys.get(workspace) ?? `rig${Math.random().toString(16).slice(2, 12)}`;
    this.keys.set(workspace, key);
    return new SandboxClient(this, key, `clone-${++this.clones}`, config);
  }

  async close(): Promise<void> {
    for (const key of this.keys.values())
      await this.nodes.runner.call("discard", { key, withFolders: false }).catch(() => {});
    await this.nodes.stop();
    await this.bus.close();
    await this.session.close();
  }
}

/** Calls the runner as one clone, and so reaches that clone's sandbox. */
export class SandboxClient {
  epoch = 1;
  private ids = 0;

  constructor(
    public rig: Rig,
    readonly key: string,
    readonly clone: string,
    private readonly sandbox: SandboxConfig,
  ) {}

  async call<Method extends keyof RunnerCalls>(method: Method, request: object = {}) {
    const { key, clone, epoch, sandbox } = this;
    const full = { key, clone, epoch, sandbox, id: String(++this.ids), ...request };
    const answer = await answered(() => this.rig.bus.runner(this.rig.nodes.name)(method, full as never));
    return answer as Exclude<typeof answer, { state: "pending" }>;
  }

  /** Runs a command. The result also has the head of its output as `text`. */
  async run(command: string, options: Partial<CommandRequest> = {}): Promise<CommandResult & { text: string }> {
    const usual = { waitMs: 100_000, overdue: "job", attended: true, fresh: false, maxChars: 8000 };
    const result = await this.call("run", { command, ...usual, ...options });
    return { ...result, text: result.output.head };
  }

  async job(options: Partial<JobRequest> = {}) {
    const result = await this.call("job", {
      job: null,
      input: null,
      kill: false,
      waitMs: 100_000,
      maxChars: 8000,
      ...options,
    });
    return { ...result, text: "output" in result ? result.output.head : "" };
  }

  file(file: FileAction) {
    return this.call("file", { file });
  }
}
