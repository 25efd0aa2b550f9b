import { relative } from "node:path";
import { bringBack, Chat, chatGoal, modelName, RoslinError, Run, readLimits } from "@roslin/sdk";
import { defineCommand, EXIT, textOption, withClient } from "../command.ts";
import { catchInterrupts } from "../interrupt.ts";
import { Conversation } from "../talk/conversation.ts";
import { pipedChat } from "../talk/piped.ts";
import { GOAL_OPTIONS, overridesFrom } from "./goal-options.ts";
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
    const { name, file, model, baseUrl, debug } = args;
    const read = (model: string | undefined) => chatGoal(context, file, overridesFrom({ ...args, model }, context.cwd));
    const goal = read(model);
    return withClient(context, async (client) => {
      const sinceMs = Date.now();
      const found = args.new ? null : await Chat.find(client, goal, name);
      const { sandbox, approve } =
        found === null ? args : (await Run.follow(client, { swarm: found })).spec.origin.flags;
      if ((args.sandbox ?? sandbox) !== sandbox || String(args.approve ?? approve) !== String(approve)) {
        throw new RoslinError(
          "conflict",
          `${found} began with another --sandbox or --approve, and keeps those. Add --new.`,
        );
      }
      const chat =
        found === null
          ? await startOrOffer(
              console,
              goal,
              () => read("local"),
              (chosen) => Chat.start(client, chosen, name),
            )
          : await Chat.reopen(client, found, {
              model,
              baseUrl,
              debug,
              file,
              vars: args.var,
              limits: readLimits(args.limit),
            });

      const interrupts = catchInterrupts();
      try {
        if (!console.isAttended)
          return await pipedChat(chat, console, sinceMs, interrupts.signal).then(
            (code) => interrupts.exitCode() ?? code,
          );
        const state = await client.state(chat.key);
        const { model: used, workspace } = state.spec;
        console.note(
          `${chat.swarm}${used ? `, with ${modelName(used)}` : ""}, in ${relative(context.cwd, workspace.path ?? "") || "."}. /help lists the keys.`,
        );
        await new Conversation(chat, console, state).hold(sinceMs, interrupts.signal);
        console.note(`The conversation is kept. Go on with: roslin chat ${chat.swarm}`);
        return interrupts.exitCode() ?? EXIT.succeeded;
      } finally {
        await chat.close();
        if (chat.spec.workspace.origin !== null)
          await bringBack(client, await client.state(chat.key), (text) => console.warn(text));
      }
    });
  },
});
