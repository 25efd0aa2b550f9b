import { execFileSync, spawn, spawnSync } from "node:child_process";
import { readlinkSync } from "node:fs";
import { until } from "@roslin/testkit/cluster";

const INSIDE = "ROSLIN_CHAOS_NAMESPACE";
/** Where the brokers and the model listen, within the trial's own network. */
export const CENTRE = "10.77.0.1";

/** Runs this program again in a network namespace of its own, and exits with it. There, it returns. */
export function enterOwnNetwork(program: string): void {
  if (!process.env[INSIDE]) {
    // With pids of its own too, so that however it ends, all that it started ends with it. The shell reaps orphans.
    const init = ["sh", "-c", '"$@"; exit $?', "sh"];
    const flags = [
      "--net",
      "--pid",
      "--mount-proc",
      "--kill-child",
      ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
    ];
    const env = { ...process.env, [INSIDE]: "1", PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
    const { status } = spawnSync("unshare", [...flags, ...init, process.execPath, program, ...process.argv.slice(2)], {
      env,
      stdio: "inherit",
    });
    process.exit(status ?? 1);
  }
  ip([], "link set lo up", `address add ${CENTRE}/32 dev lo`);
}

/** A host's own network namespace, joined to the centre by one cable. It lasts as long as a process that does nothing. */
export class Link {
  private constructor(
    private readonly name: string,
    readonly prefix: string[],
    readonly close: () => void,
  ) {}

  static async open(number: number): Promise<Link> {
    const holder = spawn("unshare", ["--net", "cat"], { stdio: ["pipe", "ignore", "inherit"] });
    await until(() => readlinkSync(`/proc/${holder.pid}/ns/net`) !== readlinkSync("/proc/self/ns/net"));
    const [name, prefix] = [`host${holder.pid}`, ["nsenter", `--target=${holder.pid}`, "--net"]];
    const [near, far] = [1, 2].map((end) => `10.77.${number + 1}.${end}`);
    ip(
      [],
      `link add ${name} type veth peer name eth0 netns ${holder.pid}`,
      `address add ${near}/24 dev ${name}`,
      `link set ${name} up`,
    );
    ip(prefix, "link set lo up", `address add ${far}/24 dev eth0`, "link set eth0 up", `route add default via ${near}`);
    return new Link(name, prefix, () => {
      ip([], `link delete ${name}`);
      holder.kill();
    });
  }

  /** While it is down, packets vanish and no socket is closed. */
  set(state: "up" | "down"): void {
    ip([], `link set ${this.name} ${state}`);
  }
}

function ip(prefix: string[], ...commands: string[]): void {
  const [program = "", ...words] = [...prefix, "ip", "-batch", "-"];
  execFileSync(program, words, { input: commands.join("\n") });
}
