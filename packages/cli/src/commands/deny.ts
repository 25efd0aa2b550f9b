import { parseTarget, reply } from "@roslin/sdk";
import { defineCommand, EXIT, TARGET, withClient } from "../command.ts";
import { joined, noteDelivery, QUESTION, WORDS } from "./words.ts";

export const deny = defineCommand({
  usage: "deny <target> [feedback..]",
  describe: "Refuse a clone's command or edit, and say what to do instead",
  options: (yargs) => yargs.positional("target", TARGET).positional("feedback", WORDS).options({ question: QUESTION }),
  run: ({ target, feedback, question, _ }, { context, console }) =>
    withClient(context, async (client) => {
      const given = await reply(
        client,
        parseTarget(target),
        { type: "denied", feedback: joined(feedback, _) },
        question,
      );
      console.result(given, () => [`Denied ${given.clone}'s request.`]);
      noteDelivery(given, console);
      return EXIT.succeeded;
    }),
});
