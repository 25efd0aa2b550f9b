import { aborted } from "@roslin/base";
import { Home, installed, runProgram, runService } from "@roslin/system";
import { Client } from "../client.ts";
import type { Context } from "../context.ts";
import { Pair } from "../pair.ts";
import type { HolderControl } from "./holder.ts";

runService<HolderControl>("holder", ({ signal, progress, live, outliveStarter, env }) => {
  const context: Context = { cwd: process.cwd(), env, secretFiles: [], home: Home.from(env), progress };
  const pair = new Pair(context);
  const joining = Client.connect(context);
  const tidyUp = async () => {
    await aborted(signal);
    await pair.stop();
    await (await joining).close();
  };
  joining.catch(() => {});
  live(tidyUp());

  return {
    prepare({ spec, secretFiles }) {
      context.secretFiles = secretFiles;
      return pair.prepare(spec);
    },
    serve: async () => pair.serve((await joining).connection),
    async stay({ key }) {
      outliveStarter();
      const held = (await joining).stateWhen(key, (swarm) => swarm.holder !== pair.name, signal);
      // No command is there to write the report. That lies in a package above this one, so the CLI is asked to.
      const report = (swarm: string) =>
        runProgram(process.execPath, [installed("dist", "cli.js"), "report", swarm]).catch(() => {});
      live(held.then(({ name }) => (signal.aborted ? undefined : report(name))));
      return null;
    },
  };
});
