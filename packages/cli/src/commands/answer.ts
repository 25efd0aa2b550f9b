import { parseTarget, reply } from "@roslin/sdk";
import { defineCommand, EXIT, TARGET, withClient } from "../command.ts";
import { joined, noteDelivery, QUESTION, WORDS } from "./words.ts";

export const answer = defineCommand({
  usage: "answer <target> [text..]",
  describe: "Answer the question that a clone is waiting with",
  options: (yargs) => yargs.positional("target", TARGET).positional("text", WORDS).options({ question: QUESTION }),
  run: ({ target, text, question, _ }, { context, console }) =>
    withClient(context, async (client) => {
      const answered = { type: "answered" as const, from: null, text: joined(text, _) };
      const given = await reply(client, parseTarget(target), answered, question);
      console.result(given, () => [`Answered ${given.clone}.`]);
      noteDelivery(given, console);
      return EXIT.succeeded;
    }),
});
