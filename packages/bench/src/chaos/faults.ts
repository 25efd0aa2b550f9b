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

  // A host that starts again at once can get its clones back, with what is left of their files.
  "cut a host's power": async ({ host, pick }) => {
    await host.losePower();
    const booted = pick([true, false]) ? host.boot() : null;
    await booted;
    return { displaces: on(host, "worker", "runner"), repair: () => booted ?? host.boot() };
  },

  "kill the active supervisor": async ({ stage, nodes }) => {
    const active = await until(async () => (await nodes()).find(({ status }) => status === "active"));
    const machine = stage.supervisors.find(({ name }) => name === active.name) as Machine;
    await machine.die();
    return { repair: () => machine.boot() };
  },

  "cut a NATS node's power": async ({ stage, pick }) => {
    const at = pick([0, 1, 2]);
    await stage.brokers.kill(at);
    stage.brokerDisks[at]?.losePower();
    return { repair: () => stage.brokers.revive(at) };
  },

  "cut the whole cluster's power": async ({ stage }) => {
    await stage.losePower();
    await stage.boot();
    return { displaces: () => true };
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
} satisfies Record<string, (scene: Scene) => Damage | Promise<Damage>>;

export type Fault = keyof typeof FAULTS;
