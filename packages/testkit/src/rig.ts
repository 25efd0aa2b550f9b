import { Bus } from "@roslin/bus";
import type { Context } from "@roslin/client";
import { LocalNodes, Session } from "@roslin/daemon";
import {
  type CommandRequest,
  type CommandResult,
  DEFAULT_SANDBOX,
  type FileAction,
  isPending,
  type JobRequest,
  type RunnerCalls,
  type SandboxConfig,
  type SandboxSpec,
} from "@roslin/protocol";

/** A real runner on a real broker, with nothing above it, for whoever wants to stand in a clone's place. */
export class Rig {
  private clones = 0;
  private readonly key = `rig${Math.random().toString(16).slice(2, 12)}`;

  private constructor(
    private readonly client: Session,
    readonly bus: Bus,
    readonly pair: LocalNodes,
  ) {}

  static async start(context: Context): Promise<Rig> {
    const client = await Session.connect(context);
    const pair = new LocalNodes(context);
    await pair.serve(client.connection);
    return new Rig(client, await Bus.connect(client.connection, "rig"), pair);
  }

  seat(workspace: string, spec: Partial<SandboxSpec>): Seat {
    const order = {
      spec: { ...DEFAULT_SANDBOX, ...spec },
      workspace: { path: workspace, machine: null, hidden: [], mode: "shared" as const, origin: null },
      env: spec.env ?? {},
    };
    return new Seat(this, this.key, `clone-${++this.clones}`, order);
  }

  async close(): Promise<void> {
    await this.pair.runner.call("discard", { key: this.key, withFolders: false }).catch(() => {});
    await this.pair.stop();
    await this.bus.close();
    await this.client.close();
  }
}

/** One clone's sandbox. */
export class Seat {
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
    for (;;) {
      const answer = await this.rig.bus.runner(this.rig.pair.name)(method, full as never);
      if (!isPending(answer)) return answer as Exclude<typeof answer, { state: "pending" }>;
    }
  }

  /** The result, with its output as `text`. */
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
