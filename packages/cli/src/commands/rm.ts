import { defineCommand, REQUIRED } from "../command.ts";

export const rm = defineCommand({
  usage: "rm <swarm>",
  describe: "Delete all that is stored of a swarm, except its workspace",
  args: { swarm: REQUIRED, force: { type: "boolean", describe: "Even if its results have not been pulled" } },
  async run({ swarm: typed, force }, { roslin, console }) {
    const swarm = await roslin.open(typed).remove({ force });
    console.result({ swarm }, () => [`Removed ${swarm}. Its workspace is untouched.`]);
  },
});
