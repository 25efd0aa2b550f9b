import { listNames, parseTarget, tell as send } from "@roslin/sdk";
import { defineCommand, EXIT, TARGET, withClient } from "../command.ts";

export const tell = defineCommand({
  usage: "tell <target> [text..]",
  describe: "Send an instruction to a clone, or to a swarm's lead",
  options: (yargs) => yargs.positional("target", TARGET).positional("text", { type: "string", array: true }),
  run: ({ target, text = [], _: [, ...afterDashes] }, { context, console }) =>
    withClient(context, async (client) => {
      const told = await send(client, parseTarget(target), [...text, ...afterDashes].join(" "));
      console.result(told, () => [`Told ${listNames(told.clones)}.`]);
      if (told.woke)
        console.note(`${told.swarm} is at work again, in the background. Follow it with: roslin wait ${told.swarm}`);
      return EXIT.succeeded;
    }),
});
