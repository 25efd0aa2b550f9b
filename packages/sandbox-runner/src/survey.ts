import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { Memo, RoslinError, type SandboxFacts } from "@roslin/protocol";
import type { Enclosure, Plan } from "./kinds/kind.ts";

export const GUIDE = "AGENTS.md";
const FILES_SHOWN = 20;

const SURVEY = `
  PRETTY_NAME=$(uname -s); [ -r /etc/os-release ] && . /etc/os-release
  echo "$PRETTY_NAME ($(uname -m))"
  command -v bash || echo /bin/sh
  for manager in apt-get dnf apk yum zypper pacman ""; do command -v "$manager" >/dev/null && break; done
  echo "$manager"`;

export interface System extends Pick<SandboxFacts, "system" | "shell" | "installer"> {
  /** Where a sandbox sees its workspace. Null is where the machine does. */
  mount: string | null;
}

/**
 * What sandboxes are like inside. Those with the same settings are alike, so only the first is looked into. The others
 * need not start until they have something to run.
 */
export class Surveys {
  private readonly known = new Map<string, System>();
  private readonly pioneers = new Memo<unknown>();

  /** `start` starts the sandbox, and is called only if none like it has been looked into. */
  async find(plan: Plan, start: () => Promise<System>): Promise<System> {
    const key = keyOf(plan);
    let own: Promise<System> | undefined;
    const lead = () => {
      own = start();
      return own;
    };
    // Another sandbox's failure need not be this one's.
    await this.pioneers.get(key, lead).catch(() => {});
    return own ?? this.known.get(key) ?? start();
  }

  async look(plan: Plan, enclosure: Enclosure): Promise<System> {
    const system = this.known.get(keyOf(plan)) ?? (await survey(enclosure, plan));
    this.known.set(keyOf(plan), system);
    return system;
  }
}

function keyOf({ spec, env }: Plan): string {
  return JSON.stringify({ ...spec, env: env.PATH });
}

async function survey({ control, folders, asRoot }: Enclosure, { spec, ...plan }: Plan): Promise<System> {
  const { output } = await control.run(SURVEY).catch((error) => {
    throw new RoslinError("setup", `The ${spec.kind} sandbox stopped as soon as it started.`, { cause: error });
  });
  const [system = "", shell = "/bin/sh", manager] = output.toString().trim().split("\n");
  const installer = (spec.network && asRoot !== null && manager) || null;
  return { system, shell, installer, mount: folders.workspace === plan.folders.workspace ? null : folders.workspace };
}

/** Only names are read from outside, so no link in the workspace is followed. */
export async function glanceAt(workspace: string): Promise<Pick<SandboxFacts, "files" | "hasGuide">> {
  const [entries, guide] = await Promise.all([
    readdir(workspace, { withFileTypes: true }).catch(() => []),
    lstat(join(workspace, GUIDE)).catch(() => null),
  ]);
  const files = entries
    .filter(({ name }) => !name.startsWith("."))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .slice(0, FILES_SHOWN)
    .map((entry) => entry.name.replace(/\p{Cc}/gu, "?") + (entry.isDirectory() ? "/" : ""));
  return { files, hasGuide: guide !== null };
}
