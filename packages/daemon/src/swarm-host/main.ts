import { aborted } from "@roslin/base";
import type { SwarmState } from "@roslin/state";
import { Home, installed, runProgram, runService } from "@roslin/system";
import type { Context } from "../context.ts";
import { throughOutages } from "../outages.ts";
import type { Session } from "../session.ts";
import { registerDetachedHost } from "./detached.ts";
import { LocalNodes } from "./local-nodes.ts";
import type { SwarmHostControl } from "./swarm-host.ts";

const CONNECT_MS = 30_000;
const CONCLUDE_MS = 600_000;

runService<SwarmHostControl>("swarm-host", ({ signal, progress, live, outliveStarter, env: ownEnv }) => {
  let context: Context;
  let nodes: LocalNodes;
  let session: Session | undefined;

  // No command is there to write the report or make the branch. That code lies in a package above this one, so the CLI
  // is run for it. Files are not pulled into a folder that the user may be working in.
  const conclude = ({ name, spec, unfinished }: SwarmState) => {
    const command = spec.workspace.branch !== undefined && unfinished === 0 ? "wait" : "report";
    const options = { env: context.env, timeout: CONCLUDE_MS };
    return runProgram(process.execPath, [installed("dist", "cli.js"), command, name], options).catch(() => {});
  };

  return {
    start({ env, secretFiles }) {
      const home = Home.from(ownEnv);
      context = { cwd: home.path, env: { ...env, ROSLIN_HOME: home.path }, secretFiles, home, progress };
      nodes = new LocalNodes(context);
      live(aborted(signal).then(() => nodes.stop().finally(() => session?.close())));
      return null;
    },
    prepare: (spec) => nodes.prepare(spec),
    serve: (connection) => nodes.serve(connection),

    // Until now the command's session has kept the daemon running. From here on the host needs its own.
    async detach({ key }) {
      const { Session } = await import("../session.ts");
      // The broker may be restarting at this moment.
      session = await throughOutages(() => Session.connect(context), AbortSignal.timeout(CONNECT_MS));
      registerDetachedHost(context.home, key);
      outliveStarter();
      const released = session.stateWhen(key, ({ swarmHost }) => swarmHost !== nodes.name, signal);
      live(released.then((state) => (signal.aborted ? undefined : conclude(state))));
      return null;
    },
  };
});
