import { messageOf, Redactor } from "@roslin/base";
import { Bus, type Membership, serveAsNode } from "@roslin/bus";
import type { RunnerControl } from "@roslin/protocol";
import { cacheFolder, describeSelf, Home, installed, runService } from "@roslin/system";
import { Workspaces } from "./copies/workspaces.ts";
import { WorkspaceLocks } from "./files/locks.ts";
import { Guard } from "./guard.ts";
import { Kinds } from "./kinds/index.ts";
import { discardLockers } from "./locker.ts";
import { Runner } from "./runner.ts";
import { Surveys } from "./survey.ts";

runService<RunnerControl>("runner", ({ signal, log, progress, live, env }) => {
  const home = Home.from(env);
  const kinds = new Kinds({ env, progress });
  let membership: Membership | undefined;
  const survey = () =>
    Promise.all(
      Object.values(kinds.all).map((kind) =>
        kind.probe().then(
          (detail) => ({ kind: kind.name, usable: true, detail }),
          (error) => ({ kind: kind.name, usable: false, detail: messageOf(error) }),
        ),
      ),
    );
  return {
    survey,

    prepare: async (spec) => (await kinds.choose(spec)).kind.name,

    discard: ({ key, withFolders }) => discardLockers(home, kinds, key, withFolders).then(() => null),

    async serve({ name, connection, secrets, hidden, ...terms }) {
      const bus = await Bus.connect(connection, `roslin runner ${name}`);
      const workspaces = new Workspaces(bus, home, env, { name, pool: terms.pool });
      const shop = {
        runner: name,
        home,
        kinds,
        env,
        guarded: {
          hidden: [...hidden, home.path],
          // Roslin runs what these hold.
          readOnly: [cacheFolder(env), installed(), installed("dist"), installed("configs")],
        },
        locks: new WorkspaceLocks(home),
        redactor: new Redactor(secrets),
        surveys: new Surveys(),
        guard: new Guard(name, env),
        workspaces,
        record: bus.record.bind(bus),
      };
      const sandboxes = terms.pool ? (await survey()).flatMap(({ kind, usable }) => (usable ? [kind] : [])) : [];
      const node = {
        role: "runner" as const,
        name,
        ...terms,
        ...describeSelf(env),
        models: [],
        sandboxes,
        draining: false,
      };
      membership = await serveAsNode(bus, node, new Runner(bus, shop, terms, log), signal);
      live(membership.ended);
      return null;
    },

    drain: () => membership?.drain() ?? null,
  };
});
