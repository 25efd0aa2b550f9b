import { defineCommand, EXIT, withClient } from "../command.ts";

export const rm = defineCommand({
  usage: "rm <swarm>",
  describe: "Delete all that is stored of a swarm, except its workspace",
  options: (yargs) =>
    yargs
      .positional("swarm", { type: "string", demandOption: true })
      .options({ force: { type: "boolean", describe: "Even if its results have not been pulled" } }),
  run: (args, { context, console }) =>
    withClient(context, async (client) => {
      const swarm = await client.remove(args.swarm, args.force);
      console.result({ swarm }, () => [`Removed ${swarm}. Its workspace is untouched.`]);
      return EXIT.succeeded;
    }),
});
