import { createInterface } from "node:readline";
import { type Chat, viewSwarm } from "@roslin/client";
import { EXIT } from "../command.ts";
import type { Console } from "../console.ts";
import { describeTree } from "../render/swarm.ts";
import { hasClone, readAddress } from "./address.ts";
import { type ChatContext, findCommand } from "./chat-commands.ts";
import { send } from "./send.ts";
import { Transcript } from "./transcript.ts";

/** A chat with no terminal. Each line is a message or a command, and waits until the work for the last one is over. */
export async function pipedChat(chat: Chat, console: Console, signal: AbortSignal): Promise<number> {
  const transcript = new Transcript(console, null);

  /** Null if the chat can go on, and otherwise the exit code. */
  const settle = async (): Promise<number | null> => {
    const { state, isReady } = await chat.waitForTurn((line) => transcript.show(line), signal);
    if (isReady || signal.aborted) return null;
    console.err.print(...describeTree(viewSwarm(state, Date.now()), console.err.colors, console.err.columns));
    return state.unfinished === 0 ? EXIT.failed : EXIT.paused;
  };

  const leaving = new AbortController();
  const context: ChatContext = {
    chat,
    console,
    signal,
    requireIdle: async () => void (await chat.waitForTurn((line) => transcript.show(line), signal)),
    leave: () => leaving.abort(),
  };
  const act = async (line: string): Promise<void> => {
    const command = findCommand(line);
    if (command) return command(context);
    const state = await chat.state();
    const { text, clone } = readAddress(line, (name) => hasClone(state, name)) ?? { text: line, clone: undefined };
    await send(chat, console, text, clone);
  };

  for await (const line of createInterface({ input: console.stdin, signal })) {
    if (line.trim() === "") continue;
    await act(line);
    if (leaving.signal.aborted || signal.aborted) return EXIT.succeeded;
    const code = await settle();
    if (code !== null) return code;
  }
  return (await settle()) ?? EXIT.succeeded;
}
