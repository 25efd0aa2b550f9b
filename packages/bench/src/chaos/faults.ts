import { displayName, type NodeView } from "@roslin/protocol";
import { signalProcess } from "@roslin/system";
import { until } from "@roslin/testkit/cluster";
import type { Machine, Stage } from "./stage.ts";

export interface Scene {
  stage: Stage;
  /** A clone that is at work, and the host of its process. */
  pid: number;
  host: Machine;
  nodes(): Promise<NodeView[]>;
  pick<T>(from: T[]): T;
}

export interface Damage {
  /** Whether the clone with this process, on this worker and runner, needs another. Unset, none does but all may be held up. */
  displaces?(life: { pid: number | null; worker: string; runner: string }): boolean;
  /** Repairs the damage, once the swarms have recovered. */
  repair?(): Promise<unknown>;
}

const on =
  ({ name }: Machine, ...roles: ("worker" | "runner")[]): Damage["displaces"] =>
  (life) =>
    roles.some((role) => displayName(life[role]) === name);

/** An outage lasts at least until the lease has run out, or it would test nothing. */
function pastTheLease({ nodes, host }: Scene): Promise<unknown> {
  return until(async () => !(await nodes()).some(({ name, role }) => name === host.name && role === "worker"));
}

function freeze(scene: Scene, named: string, ...roles: ("worker" | "runner")[]): Damage {
  const { host } = scene;
  host.signal("SIGSTOP", named);
  return {
    displaces: on(host, ...roles),
    repair: () => pastTheLease(scene).finally(() => host.signal("SIGCONT", named)),
  };
}

/** The machines start again at once, so their clones can come back to what is left on the disks. */
export const POWER_CUTS = {
  "cut a host's power": async ({ host }: Scene): Promise<Damage> => {
    await host.losePower();
    await host.boot();
    return { displaces: on(host, "worker", "runner") };
  },

  "cut the whole cluster's power": async ({ stage }: Scene): Promise<Damage> => {
    await stage.losePower();
    await stage.boot();
    return { displaces: () => true };
  },
};

export const FAULTS = {
  "kill a clone": ({ pid }) => {
    signalProcess(pid, "SIGKILL");
    return { displaces: (life) => life.pid === pid };
  },

  "kill a worker": ({ host }) => {
    host.signal("SIGKILL", "worker.js");
    return { displaces: on(host, "worker") };
  },

  "kill a runner": ({ host }) => {
    host.signal("SIGKILL", "runner.js");
    return { displaces: on(host, "runner") };
  },

  "kill a whole host": async (scene) => {
    const { host } = scene;
    await host.die();
    return { displaces: on(host, "worker", "runner"), repair: () => host.boot() };
  },

  "kill the active supervisor": async ({ stage, nodes }) => {
    const active = await until(async () => (await nodes()).find(({ status }) => status === "active"));
    const machine = stage.supervisors.find(({ name }) => name === active.name) as Machine;
    await machine.die();
    return { repair: () => machine.boot() };
  },

  "kill a NATS node": async ({ stage: { brokers }, pick }) => {
    const at = pick([0, 1, 2]);
    await brokers.kill(at);
    return { repair: () => brokers.revive(at) };
  },

  "freeze a worker past its lease": (scene) => freeze(scene, "worker.js", "worker"),

  "freeze a whole host past its lease": (scene) => freeze(scene, "", "worker", "runner"),

  "cut a host off": (scene) => {
    const { host } = scene;
    host.link?.set("down");
    return {
      displaces: on(host, "worker", "runner"),
      repair: () => pastTheLease(scene).finally(() => host.link?.set("up")),
    };
  },

  ...POWER_CUTS,
} satisfies Record<string, (scene: Scene) => Damage | Promise<Damage>>;

export type Fault = keyof typeof FAULTS;
