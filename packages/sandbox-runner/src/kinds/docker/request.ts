import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { networkModeOf } from "@roslin/protocol";
import type Docker from "dockerode";
import { INSIDE, type LaunchOptions, type SandboxId, workspaceMounts } from "../kind.ts";

export const LABELS = { runner: "roslin.runner", key: "roslin.swarm", clone: "roslin.clone", layout: "roslin.layout" };

/** Enough for a large build, and low enough to stop a fork bomb. */
const DEFAULT_PROCESSES = 4096;
/** With no device, the engine does not put a container's name in /etc/hosts, and programs that look it up fail. */
const HOSTNAME = "sandbox";

export function containerName({ key, clone }: SandboxId): string {
  return `roslin-${key}-${clone}`;
}

/** A container's mounts and network are fixed when it is made, so it can be reused only while this label is unchanged. */
export function layoutLabel(launch: LaunchOptions): string {
  return createHash("sha256")
    .update(JSON.stringify([workspaceMounts(launch), networkModeOf(launch.spec)]))
    .digest("hex");
}

/** What the engine is asked to create for a clone. `user` is "UID:GID". */
export function containerRequest(
  launch: LaunchOptions,
  image: string,
  user: string,
  hasBridge: boolean,
): Docker.ContainerCreateOptions {
  const { spec, folders } = launch;
  const network = networkModeOf(spec);
  const isBridged = network === "host" && hasBridge;
  const bind = (Source: string, Target: string, ReadOnly = false) => ({
    Type: "bind" as const,
    Source,
    Target,
    ReadOnly,
  });

  const bindings: Record<string, { HostIp: string; HostPort: string }[]> = {};
  for (const { address, outside, inside } of isBridged ? spec.ports : []) {
    bindings[`${inside}/tcp`] = [...(bindings[`${inside}/tcp`] ?? []), { HostIp: address, HostPort: String(outside) }];
  }
  return {
    name: containerName(launch),
    Image: image,
    // The control shell. It ends with its input, so the container stops when its runner dies.
    Entrypoint: ["/bin/sh"],
    Cmd: [],
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    AttachStdout: true,
    ...(network === "guarded" && { Hostname: HOSTNAME }),
    User: user,
    WorkingDir: launch.workspacePath,
    Env: Object.entries({ HOME: INSIDE.home, ...launch.env }).map(([name, value]) => `${name}=${value}`),
    Labels: {
      [LABELS.runner]: launch.runner,
      [LABELS.key]: launch.key,
      [LABELS.clone]: launch.clone,
      [LABELS.layout]: layoutLabel(launch),
    },
    Healthcheck: { Test: ["NONE"] },
    ExposedPorts: Object.fromEntries(Object.keys(bindings).map((port) => [port, {}])),
    HostConfig: {
      Init: true,
      Mounts: [
        ...(["home", "state"] as const).map((name) => bind(folders[name], INSIDE[name])),
        bind(folders.shared, INSIDE.shared, true),
        ...(network === "guarded" ? [bind(join(folders.shared, "resolv.conf"), "/etc/resolv.conf", true)] : []),
        ...workspaceMounts(launch).map(({ source, target, isReadOnly }) =>
          source === null ? { Type: "tmpfs" as const, Source: "", Target: target } : bind(source, target, isReadOnly),
        ),
      ],
      // A guarded network has no device but loopback. Its relay is the only way out.
      NetworkMode: isBridged ? "bridge" : network === "host" ? "host" : "none",
      ...(network === "guarded" && { ExtraHosts: [`${HOSTNAME}:127.0.0.1`], Sysctls: withIpv6() }),
      PortBindings: bindings,
      PidsLimit: spec.processes ?? DEFAULT_PROCESSES,
      CapDrop: ["MKNOD", "NET_RAW"],
      // The files that a clone reads pass through the control shell's output, and must not be logged.
      LogConfig: { Type: "none", Config: {} },
      ...(spec.memoryBytes !== null && { Memory: spec.memoryBytes, MemorySwap: spec.memoryBytes }),
      ...(spec.cpus !== null && { NanoCpus: Math.round(spec.cpus * 1e9) }),
      ...(spec.gpus !== null && {
        DeviceRequests: [{ Count: spec.gpus === "all" ? -1 : spec.gpus, Capabilities: [["gpu"]] }],
      }),
    },
  };
}

/** An engine before Docker 26 switches IPv6 off in a container that has no device, even on loopback. */
function withIpv6(): Record<string, string> {
  return existsSync("/proc/sys/net/ipv6") ? { "net.ipv6.conf.all.disable_ipv6": "0" } : {};
}
