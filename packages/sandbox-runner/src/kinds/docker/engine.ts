import { existsSync } from "node:fs";
import { formatDuration, messageOf, RoslinError, settlesWithin } from "@roslin/base";
import type Docker from "dockerode";
import type { DockerConfig } from "./config.ts";
import type { Endpoint } from "./endpoints.ts";

const CONNECT_TIMEOUT_MS = 10_000;

export interface Engine {
  docker: Docker;
  config: DockerConfig;
  version: string;
  /** It runs in a virtual machine, which has a loopback of its own. */
  isVirtual: boolean;
  /** Root in its containers maps to the user who runs the engine. */
  isRootless: boolean;
  /** Without a bridge, a container has the machine's network or none. */
  hasBridge: boolean;
}

interface EngineInfo {
  ServerVersion: string;
  OperatingSystem?: string;
  SecurityOptions?: string[];
}

/** Connects to the first of `endpoints` that answers. An engine that has stopped often leaves its socket behind. */
export async function connectEngine(endpoints: Endpoint[], config: DockerConfig): Promise<Engine> {
  const problems: string[] = [];
  for (const endpoint of endpoints) {
    if ("problem" in endpoint) {
      problems.push(endpoint.problem);
      continue;
    }
    const { where, options } = endpoint;
    if (options.socketPath && !existsSync(options.socketPath)) {
      if (!endpoint.isGuess) problems.push(`No Docker engine is running at ${where}.`);
      continue;
    }
    try {
      return { ...(await inspectEngine(where, options)), config };
    } catch (error) {
      problems.push(`The Docker engine at ${where} does not answer: ${messageOf(error)}.`);
    }
  }
  throw new RoslinError("setup", problems.join(" ") || "No Docker engine is running.");
}

async function inspectEngine(where: string, options: Docker.DockerOptions): Promise<Omit<Engine, "config">> {
  // Loaded late, so that a run without an engine does not pay for it.
  const { default: Dockerode } = await import("dockerode");
  const docker = new Dockerode(options);
  const answers = Promise.all([docker.info() as Promise<EngineInfo>, docker.listNetworks()]);
  const [info, networks] = await withTimeout(answers, CONNECT_TIMEOUT_MS);
  return {
    docker,
    version: `Docker ${info.ServerVersion} at ${where}`,
    isVirtual: process.platform !== "linux" || info.OperatingSystem === "Docker Desktop",
    isRootless: info.SecurityOptions?.some((option) => option.includes("rootless")) ?? false,
    hasBridge: networks.some(({ Name }) => Name === "bridge" || Name === "podman"),
  };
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
