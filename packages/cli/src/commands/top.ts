import { Observation, parseTarget, RoslinError } from "@roslin/client";
import { defineCommand, EXIT, withClient } from "../command.ts";
import { catchInterrupts } from "../interrupt.ts";
import { showTop } from "../top/top.ts";

export const top = defineCommand({
  usage: "top [target]",
  describe: "Watch swarms live, and steer them",
  options: (yargs) => yargs.positional("target", { type: "string", describe: "SWARM or SWARM/CLONE" }),
  run({ target }, { context, console }) {
    if (!console.isJson && !(console.isAttended && console.out.isTerminal))
      throw new RoslinError("bad_input", "`top` needs a terminal. `roslin ps`, or --json, prints the same once.");
    return withClient(context, async (client) => {
      const found = target === undefined ? null : await client.call("find", parseTarget(target));
      if (!console.isJson) await showTop(client, console, found, catchInterrupts().signal);
      else
        console.result(
          found ? (await Observation.open(client, found.swarm)).overview() : { swarms: await client.list() },
          () => [],
        );
      return EXIT.succeeded;
    });
  },
});
