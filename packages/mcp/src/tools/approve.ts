import * as z from "zod";
import { describeDelivery } from "../delivery.ts";
import { defineTool, questionArg, targetArg } from "../tool.ts";

export const approve = defineTool({
  name: "approve",
  description:
    "Allow the command or edit that a clone is waiting with. Read all of it first, with `ps` of SWARM/CLONE.",
  input: () =>
    z.strictObject({
      target: targetArg(),
      question: questionArg(),
      next: z.int().min(1).optional().describe("Allow its next N, counting this one"),
      always: z.boolean().optional().describe("Allow all that this clone asks for from now on"),
    }),
  effect: "works",
  needs: "approve",
  async run({ target, ...options }, { open, background }) {
    const swarm = await open(target);
    return background.run(swarm.name, swarm.approve(options).then(describeDelivery));
  },
});
