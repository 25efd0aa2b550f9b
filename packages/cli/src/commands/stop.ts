import { listNames } from "@roslin/client";
import { defineCommand, TARGET } from "../command.ts";

export const stop = defineCommand({
  usage: "stop <target>",
  describe: "Stop a swarm, or a clone and those below it",
  args: { target: TARGET },
  async run({ target }, { roslin, console }) {
    const stopped = await roslin.open(target).stop();
    const { swarm, clones } = stopped;
    console.result(stopped, () => [
      clones.length > 0 ? `Stopped ${listNames(clones)}.` : `No clone of ${swarm} had to be stopped.`,
    ]);
  },
});
