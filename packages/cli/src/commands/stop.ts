import { listNames, parseTarget } from "@roslin/sdk";
import { defineCommand, EXIT, TARGET, withClient } from "../command.ts";

export const stop = defineCommand({
  usage: "stop <target>",
  describe: "Stop a swarm, or a clone and those below it",
  options: (yargs) => yargs.positional("target", TARGET),
  run: ({ target }, { context, console }) =>
    withClient(context, async (client) => {
      const stopped = await client.stop(parseTarget(target));
      const { swarm, clones } = stopped;
      console.result(stopped, () => [
        clones.length > 0 ? `Stopped ${listNames(clones)}.` : `Nothing of that runs in ${swarm} now.`,
      ]);
      return EXIT.succeeded;
    }),
});
