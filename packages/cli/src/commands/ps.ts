import { defineCommand } from "../command.ts";
import { describeSwarms, describeTree } from "../render/swarm.ts";

export const ps = defineCommand({
  usage: "ps [swarm]",
  describe: "List swarms, or one swarm's clones",
  args: { swarm: { type: "string" } },
  async run({ swarm }, { roslin, console }) {
    if (swarm === undefined) {
      const [listed, disk] = await Promise.all([roslin.list(), roslin.diskUse()]);
      const swarms = listed.map((each) => ({ ...each, disk: disk.get(each.swarm) ?? null }));
      console.result({ swarms }, (colors) => describeSwarms(swarms, colors));
    } else {
      const view = await roslin.open(swarm).status();
      const disk = (await roslin.diskUse(view.swarm)).get(view.swarm) ?? null;
      console.result({ ...view, disk }, (colors, columns) => describeTree({ ...view, disk }, colors, columns));
    }
  },
});
