import { defineCommand, TARGET } from "../command.ts";
import { describeTree } from "../render/swarm.ts";

export const pause = defineCommand({
  usage: "pause <target>",
  describe: "Pause a swarm, or a clone and those below it",
  args: { target: TARGET },
  async run({ target }, { roslin, console }) {
    const view = await roslin.open(target).pause();
    console.result(view, (colors, columns) => describeTree(view, colors, columns));
  },
});
