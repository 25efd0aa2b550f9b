import { relative } from "node:path";
import { Chat, chatGoal, modelName, toOverrides } from "@roslin/client";
import { defineCommand, EXIT, textOption, withClient } from "../command.ts";
import { catchInterrupts } from "../interrupt.ts";
import { Conversation } from "../talk/conversation.ts";
import { pipedChat } from "../talk/piped.ts";
import { GOAL_OPTIONS, goalOptions } from "./goal-options.ts";
import { startOrOffer } from "./offer.ts";

export const chat = defineCommand({
  usage: "chat [name]",
  describe: "Talk with an assistant that has a terminal and can start clones",
  options: (yargs) =>
    yargs.positional("name", { type: "string", describe: "Default: the last chat in this workspace" }).options({
      new: { type: "boolean", describe: "Start another conversation" },
      file: textOption("A goal file, for the lead's role and settings"),
      ...GOAL_OPTIONS,
    }),

  run(args, { context, console }) {
    const { name, file } = args;
    const flags = toOverrides(context, goalOptions(args));
    const goal = chatGoal(context, file, flags);
    const withLocal = () => chatGoal(context, file, { ...flags, model: "local" });
    return withClient(context, async (client) => {
      const found = args.new ? null : await Chat.find(client, goal, name);
      const chat =
        found === null
          ? await startOrOffer(console, goal, withLocal, (chosen) => Chat.start(client, chosen, name))
          : await Chat.reopen(client, found, file, flags);

      const interrupts = catchInterrupts();
      try {
        if (!console.isAttended)
          return await pipedChat(chat, console, interrupts.signal).then((code) => interrupts.exitCode() ?? code);
        const state = await client.state(chat.key);
        const { model: used, workspace } = state.spec;
        console.note(
          `${chat.swarm}${used ? `, with ${modelName(used)}` : ""}, in ${relative(context.cwd, workspace.path ?? "") || "."}. /help lists the keys.`,
        );
        await new Conversation(chat, console, state).hold(chat.sinceMs, interrupts.signal);
        console.note(`The conversation is kept. Go on with: roslin chat ${chat.swarm}`);
        return interrupts.exitCode() ?? EXIT.succeeded;
      } finally {
        await chat.close((text) => console.warn(text));
      }
    });
  },
});
