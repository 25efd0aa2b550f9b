import { defineCommand, EXIT, textOption } from "../command.ts";

export const report = defineCommand({
  usage: "report <swarm>",
  describe: "Write a swarm's outcome, timeline and transcripts as one HTML file",
  options: (yargs) =>
    yargs
      .positional("swarm", { type: "string", demandOption: true })
      .options({ out: textOption("The file. Default: one in Roslin's home") }),
  async run({ swarm, out }, { roslin, console }) {
    const path = await roslin.open(swarm).report({ out });
    console.result({ report: path }, () => [path]);
    return EXIT.succeeded;
  },
});
