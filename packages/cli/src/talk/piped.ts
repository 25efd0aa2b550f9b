import { createInterface } from "node:readline";
import { type Chat, openQuestions, type SwarmState, viewSwarm } from "@roslin/sdk";
import { EXIT } from "../command.ts";
import type { Console } from "../console.ts";
import { describeTree } from "../render/swarm.ts";
import { Transcript } from "./transcript.ts";

/** A chat with no terminal. Each line of input is a message, which is sent when the work for the last one is over. */
export async function pipedChat(chat: Chat, console: Console, sinceMs: number, signal: AbortSignal): Promise<number> {
  const { client, swarm, key } = chat;
  const transcript = new Transcript(console, false);
  const log = client.log(swarm, null);
  const follow = (isOver: (state: SwarmState) => boolean, until: AbortSignal) =>
    client.relay(log, key, isOver, (line) => line.time >= sinceMs && transcript.show(line), until);

  /** Follows the work until there is none. Null if the chat can then go on, and otherwise the exit code. */
  const settle = async (): Promise<number | null> => {
    const state = await follow(({ stalled, rested }) => stalled || rested, signal);
    if (signal.aborted || (state.stalled && openQuestions(state).length === 0)) return null;
    const waitMs = state.stalled ? state.limits.answerTimeMs : 0;
    const patience = AbortSignal.any(waitMs === null ? [signal] : [signal, AbortSignal.timeout(waitMs)]);
    if (state.stalled && !(await follow(({ stalled }) => !stalled, patience)).stalled) return settle();
    console.err.print(...describeTree(viewSwarm(state, Date.now()), console.err.colors, console.err.columns));
    return state.unfinished === 0 ? EXIT.failed : EXIT.paused;
  };

  for await (const line of createInterface({ input: process.stdin, signal })) {
    if (line.trim() === "") continue;
    await chat.say(line);
    const code = await settle();
    if (code !== null) return code;
  }
  return (await settle()) ?? EXIT.succeeded;
}
