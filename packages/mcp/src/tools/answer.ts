import * as z from "zod";
import { describeDelivery } from "../delivery.ts";
import { defineTool, questionArg, targetArg } from "../tool.ts";

export const answer = defineTool({
  name: "answer",
  description: "Answer the question that a clone is waiting with.",
  input: () => z.strictObject({ target: targetArg(), text: z.string(), question: questionArg().optional() }),
  effect: "works",
  async run({ target, text, question }, { open, background }) {
    const swarm = await open(target);
    return background.run(swarm.name, swarm.answer(text, question).then(describeDelivery));
  },
});
