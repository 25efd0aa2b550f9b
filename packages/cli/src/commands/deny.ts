import { defineCommand, TARGET } from "../command.ts";
import { allWords, noteDelivery, QUESTION, WORDS } from "./words.ts";

export const deny = defineCommand({
  usage: "deny <target> [feedback..]",
  describe: "Refuse a clone's command or edit, and say what to do instead",
  args: { target: TARGET, feedback: WORDS, question: QUESTION },
  async run({ target, feedback, question, _ }, { roslin, console }) {
    const given = await roslin.open(target).deny(allWords(feedback, _).join(" "), { question });
    console.result(given, () => [`Denied ${given.clone}'s request.`]);
    noteDelivery(given, console);
  },
});
