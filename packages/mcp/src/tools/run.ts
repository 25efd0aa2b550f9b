import { RoslinError, randomId } from "@roslin/client";
import * as z from "zod";
import { acceptGoal, goalArgs } from "../goal-input.ts";
import { defineTool } from "../tool.ts";

export const run = defineTool({
  name: "run",
  description:
    "Start a swarm on a goal, and return its name at once. It runs in the background, even after you have gone, and spends the user's money up to its limits. Follow it with `wait`.",
  input: () =>
    goalArgs().extend({
      name: z.string().optional().describe("The swarm's name. Default: the goal's, with a suffix"),
    }),
  effect: "works",
  async run({ name, ...args }, { roslin, background }) {
    const { spec, warnings, start } = await acceptGoal(roslin, args);
    // The name is chosen here, so that there is one to return while a slow start goes on.
    const swarm = name ?? `${spec.name}-${randomId(3)}`;
    if (background.isStarting(swarm))
      throw new RoslinError("conflict", `${swarm} is starting already. Call \`wait\`, or choose another name.`);
    const started = { swarm, status: "running", workspace: spec.workspace.path, warnings, next: "Call `wait`." };
    return background.run(
      swarm,
      start(swarm).then(() => started),
      true,
    );
  },
});
