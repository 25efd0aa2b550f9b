import { Memo, RoslinError } from "@roslin/base";
import type { SandboxFacts } from "@roslin/protocol";
import { type Enclosure, INSIDE, type Plan } from "./kinds/kind.ts";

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
 * need not start until something is to be run or read in them.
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
    if (!this.known.has(key)) await this.pioneers.get(key, lead).catch(() => {});
    return own ?? this.known.get(key) ?? start();
  }

  async look(plan: Plan, enclosure: Enclosure): Promise<System> {
    if (enclosure.isUsed) return survey(enclosure, plan);
    const system = this.known.get(keyOf(plan)) ?? (await survey(enclosure, plan));
    this.known.set(keyOf(plan), system);
    return system;
  }
}

function keyOf({ spec, env }: Plan): string {
  return JSON.stringify({ ...spec, env: env.PATH });
}

async function survey({ control, folders, asRoot }: Enclosure, { spec }: Plan): Promise<System> {
  const { output } = await control.run(SURVEY).catch((error) => {
    throw new RoslinError("setup", `The ${spec.kind} sandbox stopped as soon as it started.`, { cause: error });
  });
  const [system = "", shell = "/bin/sh", manager] = output.toString().trim().split("\n");
  const installer = (spec.network && asRoot !== null && manager) || null;
  return { system, shell, installer, mount: folders === INSIDE ? INSIDE.workspace : null };
}
