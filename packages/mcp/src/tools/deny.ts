import * as z from "zod";
import { describeDelivery } from "../delivery.ts";
import { defineTool, questionArg, targetArg } from "../tool.ts";

export const deny = defineTool({
  name: "deny",
  description: "Refuse the command or edit that a clone wants approved, and say what to do instead.",
  input: () =>
    z.strictObject({ target: targetArg(), feedback: z.string().optional(), question: questionArg().optional() }),
  effect: "works",
  async run({ target, feedback, question }, { open, background }) {
    const swarm = await open(target);
    return background.run(swarm.name, swarm.deny(feedback, question).then(describeDelivery));
  },
});
