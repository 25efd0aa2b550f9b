import { defineCommand } from "../command.ts";
import { describeSwarms, describeTree } from "../render/swarm.ts";

export const ps = defineCommand({
  usage: "ps [swarm]",
  describe: "List swarms, or one swarm's clones",
  args: { swarm: { type: "string" } },
  async run({ swarm }, { roslin, console }) {
    if (swarm === undefined) {
      const swarms = await roslin.list();
      console.result({ swarms }, (colors) => describeSwarms(swarms, colors));
    } else {
      const view = await roslin.open(swarm).status();
      console.result(view, (colors, columns) => describeTree(view, colors, columns));
    }
  },
});
