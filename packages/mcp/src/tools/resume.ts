import * as z from "zod";
import { defineTool, pairsArg, targetArg } from "../tool.ts";

export const resume = defineTool({
  name: "resume",
  description: "Go on with a paused swarm or clone, in the background. It keeps the goal that it started with.",
  input: () =>
    z.strictObject({
      target: targetArg(),
      failed: z.boolean().optional().describe("Retry the clones that failed, were skipped or were stopped"),
      limit: pairsArg('New limits, such as {"usd": 20}'),
      sample: z.int().min(1).optional().describe("Run this many items of each list, then pause again"),
    }),
  effect: "works",
  async run({ target, failed, limit: limits, sample }, { open, background }) {
    const swarm = await open(target);
    const resumed = { swarm: swarm.name, next: "Call `wait`." };
    return background.run(
      swarm.name,
      swarm.resume({ failed, limits, sample }).then(() => resumed),
    );
  },
});
