import { Bus, serveAsNode } from "@roslin/bus";
import { Home, identify, runService } from "@roslin/machine";
import { messageOf, Redactor, type RunnerControl } from "@roslin/protocol";
import { Guard } from "./guard.ts";
import { Kinds } from "./kinds/index.ts";
import { discardLockers } from "./locker.ts";
import { Runner } from "./runner.ts";

runService<RunnerControl>("runner", ({ signal, log, progress, live }) => {
  const home = Home.from(process.env);
  const kinds = new Kinds({ env: process.env, progress });
  return {
    survey: () =>
      Promise.all(
        Object.values(kinds.all).map((kind) =>
          kind.probe().then(
            (detail) => ({ kind: kind.name, usable: true, detail }),
            (error) => ({ kind: kind.name, usable: false, detail: messageOf(error) }),
          ),
        ),
      ),

    prepare: async (spec) => (await kinds.choose(spec)).kind.name,

    discard: ({ key, withFolders }) => discardLockers(home, kinds, key, withFolders).then(() => null),

    async serve({ name, pool, connection, secrets, hidden }) {
      const bus = await Bus.connect(connection, `roslin runner ${name}`);
      const guard = new Guard(name, process.env);
      const runner = new Runner(
        bus,
        { runner: name, home, kinds, hidden, redactor: new Redactor(secrets), guard },
        log,
      );
      const node = { role: "runner" as const, name, pool, machine: home.machineId(), process: identify(process.pid) };
      live((await serveAsNode(bus, node, runner, signal)).ended);
      return null;
    },
  };
});
