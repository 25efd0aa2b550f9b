import { defineCommand, REQUIRED, textOption } from "../command.ts";

export const report = defineCommand({
  usage: "report <swarm>",
  describe: "Write a swarm's outcome, timeline and transcripts as one HTML file",
  args: { swarm: REQUIRED, out: textOption("The file. Default: one in Roslin's home") },
  async run({ swarm, out }, { roslin, console }) {
    const path = await roslin.open(swarm).report({ out });
    console.result({ report: path }, () => [path]);
  },
});
