import { parseTarget } from "@roslin/sdk";
import { defineCommand, EXIT, TARGET, withClient } from "../command.ts";
import { describeTree } from "../render/swarm.ts";

export const pause = defineCommand({
  usage: "pause <target>",
  describe: "Pause a swarm, or a clone and those below it",
  options: (yargs) => yargs.positional("target", TARGET),
  run: ({ target }, { context, console }) =>
    withClient(context, async (client) => {
      const { swarm } = await client.pause(parseTarget(target), "a person paused it");
      const view = await client.status({ swarm });
      console.result(view, (colors, columns) => describeTree(view, colors, columns));
      return EXIT.succeeded;
    }),
});
