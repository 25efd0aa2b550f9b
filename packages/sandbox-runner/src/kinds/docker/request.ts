import { createHash } from "node:crypto";
import type Docker from "dockerode";

import { INSIDE, type LaunchOptions, type SandboxId, workspaceMounts } from "../kind.ts";

export const LABELS = { runner: "roslin.runner", key: "roslin.swarm", clone: "roslin.clone", masks: "roslin.masks" };

/** Enough for a large build, and low enough to stop a fork bomb. */
const DEFAULT_PROCESSES = 4096;

export function containerName({ key, clone }: SandboxId): string {
  return `roslin-${key}-${clone}`;
}

/** A container's mounts are fixed when it is made, so it can be reused only while this label is unchanged. */
export function masksLabel(launch: LaunchOptions): string {
  return createHash("sha256")
    .update(JSON.stringify(workspaceMounts(launch)))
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
  const bind = (Source: string, Target: string, ReadOnly = false) => ({
    Type: "bind" as const,
    Source,
    Target,
    ReadOnly,
  });

  const bindings: Record<string, { HostIp: string; HostPort: string }[]> = {};
  for (const { address, outside, inside } of hasBridge ? spec.ports : []) {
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
    User: user,
    WorkingDir: launch.workspacePath,
    Env: Object.entries({ HOME: INSIDE.home, ...launch.env }).map(([name, value]) => `${name}=${value}`),
    Labels: {
      [LABELS.runner]: launch.runner,
      [LABELS.key]: launch.key,
      [LABELS.clone]: launch.clone,
      [LABELS.masks]: masksLabel(launch),
    },
    Healthcheck: { Test: ["NONE"] },
    ExposedPorts: Object.fromEntries(Object.keys(bindings).map((port) => [port, {}])),
    HostConfig: {
      Init: true,
      Mounts: [
        ...(["home", "state"] as const).map((name) => bind(folders[name], INSIDE[name])),
        bind(folders.shared, INSIDE.shared, true),
        ...workspaceMounts(launch).map(({ source, target, isReadOnly }) =>
          source === null ? { Type: "tmpfs" as const, Source: "", Target: target } : bind(source, target, isReadOnly),
        ),
      ],
      NetworkMode: spec.network ? (hasBridge ? "bridge" : "host") : "none",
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
