import { Memo, RoslinError } from "@roslin/base";
import type { SandboxFacts } from "@roslin/protocol";
import type { LaunchOptions, SandboxHandle } from "./kinds/kind.ts";

const INSPECT_SCRIPT = `
  PRETTY_NAME=$(uname -s); [ -r /etc/os-release ] && . /etc/os-release
  echo "$PRETTY_NAME ($(uname -m))"
  command -v bash || echo /bin/sh
  for manager in apt-get dnf apk yum zypper pacman ""; do command -v "$manager" >/dev/null && break; done
  echo "$manager"`;

export type SystemInfo = Pick<SandboxFacts, "system" | "shell" | "installer">;

/**
 * Sandboxes with the same settings have the same system, so only the first is inspected. The others need not start
 * until something is run or read in them.
 */
export class SystemInfoCache {
  private readonly known = new Map<string, SystemInfo>();
  private readonly firstStarts = new Memo<unknown>();

  /** `start` starts the sandbox, and is called only if none with the same settings has been inspected. */
  async get(launch: LaunchOptions, start: () => Promise<SystemInfo>): Promise<SystemInfo> {
    const key = keyOf(launch);
    let own: Promise<SystemInfo> | undefined;
    const startFirst = () => {
      own = start();
      return own;
    };
    // If another clone's sandbox failed to start, this one may still succeed.
    if (!this.known.has(key)) await this.firstStarts.get(key, startFirst).catch(() => {});
    return own ?? this.known.get(key) ?? start();
  }

  /** A reused sandbox is always inspected and never cached, because its clone may have changed its system. */
  async forRunning(launch: LaunchOptions, handle: SandboxHandle): Promise<SystemInfo> {
    if (handle.isReused) return inspect(handle, launch);
    const system = this.known.get(keyOf(launch)) ?? (await inspect(handle, launch));
    this.known.set(keyOf(launch), system);
    return system;
  }
}

function keyOf({ spec, env }: LaunchOptions): string {
  return JSON.stringify({ ...spec, env: env.PATH });
}

async function inspect({ control, asRoot }: SandboxHandle, { spec }: LaunchOptions): Promise<SystemInfo> {
  const { output } = await control.run(INSPECT_SCRIPT).catch((error) => {
    throw new RoslinError("setup", `The ${spec.kind} sandbox stopped as soon as it started.`, { cause: error });
  });
  const [system = "", shell = "/bin/sh", manager] = output.toString().trim().split("\n");
  const installer = (spec.network && asRoot !== null && manager) || null;
  return { system, shell, installer };
}
