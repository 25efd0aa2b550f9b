import { sanitize } from "@roslin/client";
import { defineCommand, REQUIRED, textOption } from "../command.ts";

export const distill = defineCommand({
  usage: "distill <swarm>",
  describe: "Print a goal file that repeats what worked, with no model",
  args: { swarm: REQUIRED, out: textOption("Write it to this file instead") },
  async run({ swarm, out }, { roslin, console }) {
    const yaml = await roslin.open(swarm).distill({ out });
    console.result({ file: out ?? null, yaml }, () => [
      out === undefined ? yaml.slice(0, -1) : sanitize(`Wrote ${out}. To repeat the job: roslin run ${out}`),
    ]);
  },
});
