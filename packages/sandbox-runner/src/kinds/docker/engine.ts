import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatDuration, messageOf, RoslinError, settlesWithin } from "@roslin/base";
import type { Env } from "@roslin/system";
import type Docker from "dockerode";

const CONNECT_TIMEOUT_MS = 10_000;

export interface Engine {
  docker: Docker;
  version: string;
  /** Root in its containers maps to the user who runs the engine. */
  isRootless: boolean;
  /** Without a bridge, a container has the machine's network or none. */
  hasBridge: boolean;
}

export async function connectEngine(env: Env): Promise<Engine> {
  const usual = [
    join(env.HOME ?? "/", ".docker/run/docker.sock"),
    join(env.XDG_RUNTIME_DIR ?? "/run", "docker.sock"),
    "/var/run/docker.sock",
  ];
  const socketPath = env.DOCKER_HOST ? /^unix:\/\/(.+)/.exec(env.DOCKER_HOST)?.[1] : usual.find(existsSync);
  const where = env.DOCKER_HOST || socketPath;
  if (!where || (socketPath && !existsSync(socketPath))) {
    throw new RoslinError("setup", `No Docker engine is running${where ? ` at ${where}` : ""}.`);
  }
  // Loaded late, so that a run without an engine does not pay for it. It reads DOCKER_HOST itself.
  const { default: Dockerode } = await import("dockerode");
  const docker = new Dockerode(socketPath ? { socketPath } : undefined);
  try {
    const answers = withTimeout(Promise.all([docker.info(), docker.listNetworks()]), CONNECT_TIMEOUT_MS);
    const [info, networks] = (await answers) as [
      { ServerVersion: string; SecurityOptions?: string[] },
      { Name: string }[],
    ];
    return {
      docker,
      version: `Docker ${info.ServerVersion} at ${where}`,
      isRootless: info.SecurityOptions?.some((option) => option.includes("rootless")) ?? false,
      hasBridge: networks.some(({ Name }) => Name === "bridge" || Name === "podman"),
    };
  } catch (error) {
    throw new RoslinError("setup", `The Docker engine at ${where} does not answer: ${messageOf(error)}.`, {
      cause: error,
    });
  }
}

/** An engine that hangs keeps its connections open and never answers. */
export async function withTimeout<T>(request: Promise<T>, ms: number): Promise<T> {
  if (await settlesWithin(request, ms)) return request;
  throw new RoslinError("setup", `the engine was silent for ${formatDuration(ms)}`);
}

/** Null if the engine answers with one of `statuses`, which the caller expects. */
export async function nullOnStatus<T>(statuses: number[], request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (statuses.includes((error as { statusCode?: number }).statusCode ?? 0)) return null;
    throw error;
  }
}
