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

  for await (const line of createInterface({ input: process.stdin, signal })) {
    if (line.trim() === "") continue;
    await chat.say(line);
    let state: SwarmState;
    do {
      state = await follow(({ stalled, rested }) => stalled || rested, signal);
      const waitMs = state.limits.answerTimeMs;
      if (!state.stalled || openQuestions(state).length === 0 || waitMs === 0) break;
      state = await follow(
        ({ stalled }) => !stalled,
        waitMs === null ? signal : AbortSignal.any([signal, AbortSignal.timeout(waitMs)]),
      );
    } while (!state.stalled && !signal.aborted);
    if (signal.aborted || (state.stalled && openQuestions(state).length === 0)) continue;
    console.err.print(...describeTree(viewSwarm(state, Date.now()), console.err.colors, console.err.columns));
    return state.unfinished === 0 ? EXIT.failed : EXIT.paused;
  }
  return EXIT.succeeded;
}
