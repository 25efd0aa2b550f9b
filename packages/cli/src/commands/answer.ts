import { defineCommand, TARGET } from "../command.ts";
import { allWords, noteDelivery, QUESTION, WORDS } from "./words.ts";

export const answer = defineCommand({
  usage: "answer <target> [text..]",
  describe: "Answer the question that a clone is waiting with",
  args: { target: TARGET, text: WORDS, question: QUESTION },
  async run({ target, text, question, _ }, { roslin, console }) {
    const given = await roslin.open(target).answer(allWords(text, _).join(" "), { question });
    console.result(given, () => [`Answered ${given.clone}.`]);
    noteDelivery(given, console);
  },
});
