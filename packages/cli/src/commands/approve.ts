import { defineCommand, TARGET } from "../command.ts";
import { noteDelivery, QUESTION } from "./words.ts";

export const approve = defineCommand({
  usage: "approve <target>",
  describe: "Allow the command or edit that a clone is waiting with",
  args: {
    target: TARGET,
    next: { type: "number", requiresArg: true, describe: "Allow its next N, counting this one" },
    always: { type: "boolean", describe: "Allow all that this clone asks for from now on" },
    question: QUESTION,
  },
  async run({ target, next = 1, always, question }, { roslin, console }) {
    const given = await roslin.open(target).approve({ next, always, question });
    const more = always ? ", and all its later ones" : next > 1 ? `, and ${next - 1} more` : "";
    console.result(given, () => [`Approved ${given.clone}'s request${more}.`]);
    noteDelivery(given, console);
  },
});
