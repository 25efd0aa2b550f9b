import { resolve } from "node:path";
import { writeReport } from "@roslin/dashboard";
import { defineCommand, EXIT, textOption, withClient } from "../command.ts";

export const report = defineCommand({
  usage: "report <swarm>",
  describe: "Write a swarm's outcome, timeline and transcripts as one HTML file",
  options: (yargs) =>
    yargs
      .positional("swarm", { type: "string", demandOption: true })
      .options({ out: textOption("The file. Default: one in Roslin's home") }),
  run: ({ swarm, out }, { context, console }) =>
    withClient(context, async (client) => {
      const path = await writeReport(client, swarm, out === undefined ? undefined : resolve(context.cwd, out));
      console.result({ report: path }, () => [path]);
      return EXIT.succeeded;
    }),
});
