import { parseTarget, Run, readLimits } from "@roslin/sdk";
import { defineCommand, TARGET, withClient } from "../command.ts";
import { background, foreground } from "../foreground.ts";
import { DETACH, LIMIT, MODEL_OPTIONS } from "./goal-options.ts";

export const resume = defineCommand({
  usage: "resume <target>",
  describe: "Go on with a paused swarm",
  options: (yargs) =>
    yargs.positional("target", TARGET).options({
      failed: { type: "boolean", describe: "Retry the clones that failed, were skipped or were stopped" },
      limit: LIMIT,
      ...MODEL_OPTIONS,
      detach: DETACH,
    }),

  run({ target, failed, limit, model, baseUrl, debug, detach }, invocation) {
    const limits = readLimits(limit);
    return withClient(invocation.context, async (client) => {
      const run = await Run.resume(client, parseTarget(target), { failed, limits, model, baseUrl, debug, detach });
      return detach ? background(run, invocation) : foreground(run, invocation, "pause");
    });
  },
});
