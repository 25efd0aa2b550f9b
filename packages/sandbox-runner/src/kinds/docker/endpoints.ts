import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@roslin/base";
import { type Env, hostOf, isLoopback } from "@roslin/system";
import type Docker from "dockerode";
import * as z from "zod/mini";
import { type DockerConfig, readDockerFile } from "./config.ts";

const CONTEXT = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });

/** A place where an engine may be, or why a setting that should name one does not. */
export type Endpoint = { where: string; options: Docker.DockerOptions; isGuess?: boolean } | { problem: string };

/**
 * The places to try, in order. A variable names the only one, as it does for the `docker` command. The current context
 * is merely the first, because Docker Desktop and Colima leave theirs selected when they stop.
 */
export function endpointsOf(env: Env, config: DockerConfig): Endpoint[] {
  const { DOCKER_HOST: host, DOCKER_CONTEXT: chosen } = env;
  // Dockerode reads any other kind of DOCKER_HOST itself, with its certificates.
  if (host) return [{ where: host, options: socketOf(host) ?? {} }];
  const context = chosen || config.currentContext || "default";
  const usual = [
    join(env.HOME ?? "/", ".docker/run/docker.sock"),
    join(env.XDG_RUNTIME_DIR ?? "/run", "docker.sock"),
    "/var/run/docker.sock",
  ].map((socketPath) => ({ where: socketPath, options: { socketPath }, isGuess: true }));
  if (context === "default") return usual;
  return [contextEndpoint(context, config), ...(chosen ? [] : usual)];
}

function contextEndpoint(name: string, { folder }: DockerConfig): Endpoint {
  const id = createHash("sha256").update(name).digest("hex");
  try {
    const host = readDockerFile(join(folder, "contexts", "meta", id, "meta.json"), CONTEXT)?.Endpoints.docker.Host;
    if (host === undefined) throw new Error("it does not exist. `docker context ls` lists those that do");
    const options = socketOf(host) ?? loopbackOf(host, join(folder, "contexts", "tls", id, "docker"));
    // A sandbox mounts this machine's folders, and a remote engine may well be a production server.
    if (!options) throw new Error("its engine is not on this machine");
    return { where: `${host} (context ${name})`, options };
  } catch (error) {
    return { problem: `The Docker context ${name} cannot be used: ${messageOf(error)}.` };
  }
}

function socketOf(host: string): Docker.DockerOptions | null {
  const socketPath = /^unix:\/\/(.+)/.exec(host)?.[1];
  return socketPath ? { socketPath } : null;
}

function loopbackOf(host: string, certificates: string): Docker.DockerOptions | null {
  const url = host.startsWith("tcp://") && URL.canParse(host) && new URL(host);
  if (!url || !isLoopback(hostOf(url))) return null;
  const [ca, cert, key] = ["ca", "cert", "key"]
    .map((name) => join(certificates, `${name}.pem`))
    .map((path) => (existsSync(path) ? readFileSync(path) : undefined));
  const protocol = ca || cert ? "https" : "http";
  return { protocol, host: hostOf(url), port: url.port || (protocol === "https" ? 2376 : 2375), ca, cert, key };
}
