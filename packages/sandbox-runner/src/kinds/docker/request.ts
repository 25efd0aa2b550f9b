import { join } from "node:path";
import type Docker from "dockerode";
import { masksFor } from "../common.ts";
import { INSIDE, type Plan, type SandboxId } from "../kind.ts";

export const LABELS = { runner: "roslin.runner", key: "roslin.swarm", clone: "roslin.clone" };

/** Enough for a large build, and an end to a fork bomb. */
const DEFAULT_PROCESSES = 4096;

export function containerName({ key, clone }: SandboxId): string {
  return `roslin-${key}-${clone}`;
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
  const masks = masksFor(plan.hidden, [{ source: folders.workspace, inside: INSIDE.workspace }]);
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
    Labels: { [LABELS.runner]: plan.runner, [LABELS.key]: plan.key, [LABELS.clone]: plan.clone },
    Healthcheck: { Test: ["NONE"] },
    ExposedPorts: Object.fromEntries(Object.keys(bindings).map((port) => [port, {}])),
    HostConfig: {
      Init: true,
      Mounts: [
        ...(["workspace", "home", "state"] as const).map((name) => bind(folders[name], INSIDE[name])),
        bind(folders.shared, INSIDE.shared, true),
        ...masks.map(({ inside, isFolder }) =>
          isFolder
            ? { Type: "tmpfs" as const, Source: "", Target: inside }
            : bind(join(folders.shared, "empty"), inside, true),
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
