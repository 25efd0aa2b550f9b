import { defineCommand, TARGET } from "../command.ts";
import { joined, noteDelivery, QUESTION, WORDS } from "./words.ts";

export const deny = defineCommand({
  usage: "deny <target> [feedback..]",
  describe: "Refuse a clone's command or edit, and say what to do instead",
  args: { target: TARGET, feedback: WORDS, question: QUESTION },
  async run({ target, feedback, question, _ }, { roslin, console }) {
    const given = await roslin.open(target).deny(joined(feedback, _), { question });
    console.result(given, () => [`Denied ${given.clone}'s request.`]);
    noteDelivery(given, console);
  },
});
