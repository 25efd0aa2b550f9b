import { clipMiddle } from "@roslin/base";
import { callsOf, type Message, textOf } from "@roslin/protocol";
import type { Clone } from "../clone.ts";

// How the first prompt of an agent's process begins. The journal's waiting notes follow it.

const MAX_CHARS = { all: 60_000, text: 8000, call: 2000 };

/** For an agent that knows nothing: its system prompt, and then as much of the conversation so far as fits. */
export function briefing(clone: Clone): string {
  const { prompts, assignment } = clone;
  const { system, messages, instructions } = clone.journal.state;
  const [first, ...rest] = messages;
  const entries = rest.map((message) => describe(clone, message));
  let [from, left] = [entries.length, MAX_CHARS.all];
  while (from > 0 && left > 0) left -= entries[--from]?.length ?? 0;
  const history =
    first &&
    prompts.render("agent#history", {
      task: textOf(first),
      omitted: from,
      instructions: from > 0 ? instructions : [],
      entries: entries.slice(from),
    });
  return [
    prompts.render("agent#system", { system, asks: assignment.spec.approve.length > 0 }),
    history,
    describeUnfinished(clone),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** For an agent that has its own saved state. That may lack its end, so the end of the conversation is repeated. */
export function resumption(clone: Clone): string {
  const { messages, instructions } = clone.journal.state;
  const last = messages.findLastIndex(({ role }) => role === "assistant");
  if (last < 0) return briefing(clone);
  // The result of a call that the agent has waited for may be new to it, so none of it is left out.
  const entries = messages.slice(last).map((message) => describe(clone, message, message.role === "tool"));
  const text = clone.prompts.render("agent#resumed", { entries, instructions });
  return [text, describeUnfinished(clone)].filter(Boolean).join("\n\n");
}

function describe({ prompts }: Clone, message: Message, isWhole = false): string {
  const chars = message.role === "tool" ? MAX_CHARS.call : MAX_CHARS.text;
  const calls = callsOf(message).map((call) => ({ ...call, arguments: clipMiddle(call.arguments, MAX_CHARS.call) }));
  const text = isWhole ? textOf(message) : clipMiddle(textOf(message), chars);
  return prompts.render(`agent#${message.role}`, { text, calls });
}

function describeUnfinished({ prompts, journal }: Clone): string | false {
  const { unfinished } = journal.state.agent;
  return unfinished.length > 0 && prompts.render("agent#cut-off", { unfinished });
}
