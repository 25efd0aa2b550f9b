import { parseTarget } from "@roslin/sdk";
import { defineCommand, EXIT, withClient } from "../command.ts";
import { describeSwarms, describeTree } from "../render/swarm.ts";

export const ps = defineCommand({
  usage: "ps [swarm]",
  describe: "List swarms, or one swarm's clones",
  options: (yargs) => yargs.positional("swarm", { type: "string" }),
  run: ({ swarm }, { context, console }) =>
    withClient(context, async (client) => {
      if (swarm === undefined) {
        const swarms = await client.list();
        console.result({ swarms }, (colors) => describeSwarms(swarms, colors));
      } else {
        const view = await client.status(parseTarget(swarm));
        console.result(view, (colors, columns) => describeTree(view, colors, columns));
      }
      return EXIT.succeeded;
    }),
});
