import { parseTarget, RoslinError } from "@roslin/sdk";
import { defineCommand, EXIT, withClient } from "../command.ts";
import { describeTree } from "../render/swarm.ts";

export const pause = defineCommand({
  usage: "pause <swarm>",
  describe: "Pause a swarm, keeping all its work",
  options: (yargs) => yargs.positional("swarm", { type: "string", demandOption: true }),
  run: (args, { context, console }) =>
    withClient(context, async (client) => {
      const { swarm, key, clone } = await client.call("find", parseTarget(args.swarm));
      if (clone !== null) throw new RoslinError("bad_input", `Only a whole swarm can be paused: roslin pause ${swarm}`);
      await client.pause(swarm, "a person paused it");
      await client.stateWhen(key, (state) => state.rested || state.pause === null);
      const view = await client.status({ swarm });
      console.result(view, (colors) => describeTree(view, colors));
      return EXIT.succeeded;
    }),
});
