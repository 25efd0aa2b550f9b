import * as z from "zod";
import { describeDelivery } from "../delivery.ts";
import { defineTool, QUESTION, TARGET } from "../tool.ts";

export const deny = defineTool({
  name: "deny",
  description: "Refuse the command or edit that a clone wants approved, and say what to do instead.",
  input: z.strictObject({ target: TARGET, feedback: z.string().optional(), question: QUESTION.optional() }),
  effect: "works",
  async run({ target, feedback, question }, { open, background }) {
    const swarm = await open(target);
    return background.run(swarm.name, swarm.deny(feedback, question).then(describeDelivery));
  },
});
