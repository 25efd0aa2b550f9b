import { relative } from "node:path";
import { chooseChatWorkspace } from "@roslin/client";
import { defineCommand, EXIT, textOption } from "../command.ts";
import { TerminalChat } from "../interactive/conversation.ts";
import { pipedChat } from "../interactive/piped.ts";
import { MarkdownStream } from "../render/markdown-stream.ts";
import { GOAL_OPTIONS, goalOptions } from "./goal-options.ts";
import { withLocalModelOffer } from "./local-model.ts";

const OFFER = "This is a git repository. Work on its files here, instead of in ./workspace?";

export const chat = defineCommand({
  usage: "chat [name]",
  describe: "Talk with an assistant that has a terminal and can start clones",
  args: {
    name: { type: "string", describe: "Default: the last chat in this workspace" },
    new: { type: "boolean", describe: "Start another conversation" },
    file: textOption("A goal file, for the lead's role and settings"),
    ...GOAL_OPTIONS,
  },

  async run(args, { roslin, console, interrupts }): Promise<number> {
    const workspace = console.isAttended
      ? await chooseChatWorkspace(roslin, goalOptions(args), () => console.confirm(OFFER))
      : args.workspace;
    const chat = await withLocalModelOffer(console, { ...goalOptions(args), workspace }, (options) =>
      roslin.chat(options),
    );
    const signal = interrupts.catch();
    const hungUp = interrupts.catchHangUp();
    try {
      if (!console.isAttended)
        return await pipedChat(chat, console, signal).then((code) => interrupts.exitCode ?? code);
      const state = await chat.state();
      const folder = relative(roslin.context.cwd, state.spec.workspace.path ?? "") || "this folder";
      console.note(`${state.name}, with ${await chat.model()}, in ${folder}. /help lists the keys.`);
      await new TerminalChat(chat, console, state, await MarkdownStream.open(console.err)).run(
        AbortSignal.any([signal, hungUp]),
      );
      // The terminal's input may end before its SIGHUP comes. Either way the turn under way is finished first.
      if (hungUp.aborted || !console.isTerminalOpen) await chat.waitForTurn(() => {}, signal);
      console.note(`The conversation is kept. Go on with: roslin chat ${state.name}`);
      return interrupts.exitCode ?? EXIT.succeeded;
    } finally {
      await chat.close();
      if (console.err.isTerminal) interrupts.exitIfHungUp();
    }
  },
});
