import { type Message, tokensInMessages, toolMessage } from "@roslin/protocol";

/** A result that is shorter than this is kept, since the note in its place would save little. */
const MIN_DROPPED_TOKENS = 100;
/**
 * Turns without their output are sent again at every later step, where a summary is paid for once. They cost less only
 * while they take under this share of the room. The method is in docs/performance.md.
 */
const MAX_SHARE = 0.015;

export function isMostlyOutput(turns: Message[], free: number): boolean {
  // The first message holds the task, which a briefing would repeat.
  return tokensInMessages(withoutOutput(turns.slice(1), () => "")) <= free * MAX_SHARE;
}

/** The same turns, with a note in place of each long result. */
export function withoutOutput(turns: Message[], note: (isFirst: boolean) => string): Message[] {
  let dropped = 0;
  return turns.map((message) =>
    message.role === "tool" && tokensInMessages([message]) >= MIN_DROPPED_TOKENS
      ? toolMessage(message.callId, note(dropped++ === 0))
      : message,
  );
}
