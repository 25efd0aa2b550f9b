import { join } from "node:path";
import type Docker from "dockerode";

import { INSIDE, type Plan, type SandboxId } from "../kind.ts";

export const LABELS = { runner: "roslin.runner", key: "roslin.swarm", clone: "roslin.clone", masks: "roslin.masks" };

/** Enough for a large build, and an end to a fork bomb. */
const DEFAULT_PROCESSES = 4096;

export function containerName({ key, clone }: SandboxId): string {
  return `roslin-${key}-${clone}`;
}

/** A container's mounts are fixed when it is made, so it serves again only while this is the same. */
export function masksLabel({ masks }: Plan): string {
  return JSON.stringify(masks.map(({ kind, path }) => [kind, path]));
}

/** What the engine is asked to create for a clone. `user` is "UID:GID". */
export function containerRequest(
  plan: Plan,
  image: string,
  user: string,
  hasBridge: boolean,
): Docker.ContainerCreateOptions {
  const { spec, folders } = plan;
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
    name: containerName(plan),
    Image: image,
    // The control shell. It ends with its input, so the container stops when its runner dies.
    Entrypoint: ["/bin/sh"],
    Cmd: [],
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    AttachStdout: true,
    User: user,
    WorkingDir: INSIDE.workspace,
    Env: Object.entries({ HOME: INSIDE.home, ...plan.env }).map(([name, value]) => `${name}=${value}`),
    Labels: {
      [LABELS.runner]: plan.runner,
      [LABELS.key]: plan.key,
      [LABELS.clone]: plan.clone,
      [LABELS.masks]: masksLabel(plan),
    },
    Healthcheck: { Test: ["NONE"] },
    ExposedPorts: Object.fromEntries(Object.keys(bindings).map((port) => [port, {}])),
    HostConfig: {
      Init: true,
      Mounts: [
        ...(["workspace", "home", "state"] as const).map((name) => bind(folders[name], INSIDE[name])),
        bind(folders.shared, INSIDE.shared, true),
        ...plan.masks.map(({ kind, path, source }) =>
          source === null
            ? { Type: "tmpfs" as const, Source: "", Target: join(INSIDE.workspace, path) }
            : bind(source, join(INSIDE.workspace, path), kind !== "pinned"),
        ),
      ],
      NetworkMode: spec.network ? (hasBridge ? "bridge" : "host") : "none",
      PortBindings: bindings,
      PidsLimit: spec.processes ?? DEFAULT_PROCESSES,
      CapDrop: ["MKNOD", "NET_RAW"],
      // The files that a clone reads pass through the control shell's output, and belong in no log.
      LogConfig: { Type: "none", Config: {} },
      ...(spec.memoryBytes !== null && { Memory: spec.memoryBytes, MemorySwap: spec.memoryBytes }),
      ...(spec.cpus !== null && { NanoCpus: Math.round(spec.cpus * 1e9) }),
      ...(spec.gpus !== null && {
        DeviceRequests: [{ Count: spec.gpus === "all" ? -1 : spec.gpus, Capabilities: [["gpu"]] }],
      }),
    },
  };
}
