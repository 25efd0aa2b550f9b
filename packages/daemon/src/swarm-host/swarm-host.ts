import type { Connection, SwarmSpec } from "@roslin/protocol";
import { type Service, startService } from "@roslin/system";
import type { Context } from "../context.ts";
import { loopbackEnvironment } from "../environment.ts";

export interface SwarmHostControl {
  /** Starts the worker and the runner, with the environment of the command. It comes before any other call. */
  start(request: Pick<Context, "env" | "secretFiles">): null;
  prepare(spec: SwarmSpec): SwarmSpec;
  serve(connection: Connection): string;
  detach(request: { key: string }): null;
}

/**
 * The process that owns a local swarm's worker and runner, as the command that starts it sees it. It ends with that
 * command, which pauses the swarm, unless it has been detached. Foreground and background runs differ only in that.
 */
export class SwarmHost {
  private constructor(
    private readonly service: Service<SwarmHostControl>,
    private readonly started: Promise<null>,
  ) {}

  static start({ home, env, secretFiles, progress }: Context): SwarmHost {
    const service = startService<SwarmHostControl>("swarm-host", home, loopbackEnvironment(env), progress);
    const started = service.call("start", { env, secretFiles });
    // A failure is reported by the next call.
    started.catch(() => {});
    return new SwarmHost(service, started);
  }

  /** Checks that every model and sandbox of `spec` is available, and returns it with each choice pinned. */
  prepare(spec: SwarmSpec): Promise<SwarmSpec> {
    return this.started.then(() => this.service.call("prepare", spec));
  }

  /** Connects the worker and the runner to the broker, and returns the name by which the supervisor knows them. */
  serve(connection: Connection): Promise<string> {
    return this.started.then(() => this.service.call("serve", connection));
  }

  /** Leaves it running in the background for as long as it hosts the swarm with this key. */
  async detach(key: string): Promise<void> {
    await this.service.call("detach", { key });
    this.service.abandon();
  }

  stop(): Promise<void> {
    return this.service.stop();
  }
}
