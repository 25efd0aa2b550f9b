import { createInterface } from "node:readline";
import { type Chat, viewSwarm } from "@roslin/client";
import { EXIT } from "../command.ts";
import type { Console } from "../console.ts";
import { describeTree } from "../render/swarm.ts";
import { Transcript } from "./transcript.ts";

/** A chat with no terminal. Each line of input is a message, which is sent when the work for the last one is over. */
export async function pipedChat(chat: Chat, console: Console, signal: AbortSignal): Promise<number> {
  const transcript = new Transcript(console, false);

  /** Null if the chat can go on, and otherwise the exit code. */
  const settle = async (): Promise<number | null> => {
    const { state, isReady } = await chat.waitForTurn((line) => transcript.show(line), signal);
    if (isReady || signal.aborted) return null;
    console.err.print(...describeTree(viewSwarm(state, Date.now()), console.err.colors, console.err.columns));
    return state.unfinished === 0 ? EXIT.failed : EXIT.paused;
  };

  for await (const line of createInterface({ input: console.stdin, signal })) {
    if (line.trim() === "") continue;
    await chat.send(line);
    const code = await settle();
    if (code !== null) return code;
  }
  return (await settle()) ?? EXIT.succeeded;
}
