import { Redactor } from "@roslin/base";
import { Bus, type Membership, serveAsNode } from "@roslin/bus";
import type { RunnerControl } from "@roslin/protocol";
import { cacheFolder, describeSelf, Home, installed, runService } from "@roslin/system";
import { discardSwarm } from "./directory.ts";
import { WorkspaceLocks } from "./files/locks.ts";
import { Bundles } from "./guidance/bundles.ts";
import { SandboxKinds } from "./kinds/index.ts";
import { Runner } from "./runner.ts";
import { SwarmFolders } from "./swarm-folders.ts";
import { SystemInfoCache } from "./system-info.ts";
import { Watchdog } from "./watchdog.ts";
import { Workspaces } from "./workspaces/workspaces.ts";

runService<RunnerControl>("runner", ({ signal, log, progress, live, env }) => {
  const home = Home.from(env);
  // Until it serves, a runner is asked only by the user who started it.
  let sharesLogins = true;
  const kinds = new SandboxKinds({ env, progress, mayLogIn: () => sharesLogins });
  let membership: Membership | undefined;
  return {
    probe: () => kinds.probeAll(),

    prepare: async (spec) => (await kinds.choose(spec)).kind.name,

    discard: ({ key, withFolders }) => discardSwarm(home, kinds, key, withFolders).then(() => null),

    async serve({ name, connection, secrets, hidden, ...policy }) {
      sharesLogins = policy.accepts.includes("variables");
      const bus = await Bus.connect(connection, `roslin runner ${name}`);
      const swarmFolders = new SwarmFolders(home, env);
      const locks = new WorkspaceLocks(home);
      const runner = new Runner({
        runner: name,
        policy,
        bus,
        log,
        home,
        env,
        kinds,
        locks,
        redactor: new Redactor(secrets),
        protectedPaths: {
          hidden: [...hidden, home.path],
          // Roslin runs code from these folders outside any sandbox.
          readOnly: [cacheFolder(env), installed(), installed("dist"), installed("configs")],
        },
        swarmFolders,
        siblings: new Map(),
        bundles: new Bundles(bus, swarmFolders),
        warned: new Set(),
        systems: new SystemInfoCache(),
        watchdog: new Watchdog(name, env),
        workspaces: new Workspaces(bus, home, env, locks, { name, pool: policy.pool }),
      });
      const sandboxes = policy.pool
        ? (await kinds.probeAll()).flatMap(({ kind, usable }) => (usable ? [kind] : []))
        : [];
      const node = { name, ...policy, ...describeSelf(env), models: [], sandboxes, draining: false };
      membership = await serveAsNode(bus, { role: "runner", ...node }, runner, signal);
      live(membership.ended);
      return null;
    },

    drain: () => membership?.drain() ?? null,
  };
});
