import * as z from "zod";
import { describeDelivery } from "../delivery.ts";
import { defineTool, targetArg } from "../tool.ts";

export const tell = defineTool({
  name: "tell",
  description:
    "Send an instruction to a clone, or to a swarm's lead. A clone that has ended takes up its work again, with all that it knew.",
  input: () =>
    z.strictObject({
      target: targetArg(),
      text: z.string(),
      now: z.boolean().optional().describe("Cut the reply under way, and drop the calls that have not begun"),
    }),
  effect: "works",
  async run({ target, text, now }, { open, background }) {
    const swarm = await open(target);
    return background.run(swarm.name, swarm.tell(text, now).then(describeDelivery));
  },
});
