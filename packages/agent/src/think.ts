import {
  type JournalEvent,
  type JournalState,
  type ModelReply,
  type Task,
  type ToolCall,
  unsuccessful,
} from "@roslin/protocol";
import { NO_MODEL } from "./begin.ts";
import { type Clone, end, leave } from "./clone.ts";
import { readMail } from "./mail.ts";
import { buildRequest } from "./request.ts";
import { toolDefinitions } from "./tools/index.ts";

/** One turn of the model, once it has been given all the mail that there is. */
export async function think(clone: Clone): Promise<JournalEvent> {
  const { state } = clone.journal;
  const mail = await readMail(clone);
  if (mail) return mail;
  if (!clone.model) {
    // A message has reopened a clone that cannot read it, so its outcome stands.
    if (clone.brief.reopening === "mail" && state.lastOutcome) return end(clone, state.lastOutcome);
    return leave(clone, { type: "paused", pause: { reason: NO_MODEL } });
  }

  const thought = await clone.model(buildRequest(state, toolDefinitions(clone)), state.steps + 1);
  if (thought.type === "reply") return accept(clone, thought.reply);
  if (thought.type === "failed") return end(clone, unsuccessful("failed", thought.reason));
  // A swarm can do without an optional clone, so the trouble of its model must not hold the others up.
  if (clone.brief.spec.optional && !thought.pause.limit)
    return end(clone, unsuccessful("failed", thought.pause.reason));
  return leave(clone, thought);
}

function accept(clone: Clone, { message, cut }: ModelReply): JournalEvent {
  const text = message.text.trim();
  if (text) clone.log({ type: "text", msg: text });
  if (cut || (!text && message.calls.length === 0)) {
    clone.log({
      type: "notice",
      level: "warn",
      msg: cut ? "the model's reply was cut short" : "the model's reply was empty",
    });
    const note = clone.voice.say(cut ? "turns#cut" : "turns#empty");
    return { type: "replied", message: { role: "assistant", text, calls: [] }, tasks: [], note };
  }
  const calls = withUniqueIds(message.calls, clone.journal.state);
  // A `finish` ends the round, so the calls beside it go first.
  const ordered = calls.toSorted((a, b) => Number(a.name === "finish") - Number(b.name === "finish"));
  const tasks = ordered.map((call): Task => ({ type: "call", call }));
  if (tasks.length === 0) tasks.push({ type: "finish", result: text, by: "model" });
  return { type: "replied", message: { ...message, calls }, tasks, note: null };
}

/** Some servers give calls no id, or the same one every turn. */
function withUniqueIds(calls: ToolCall[], { messages, count }: JournalState): ToolCall[] {
  const taken = new Set(messages.flatMap((message) => (message.role === "tool" ? [message.callId] : [])));
  return calls.map((call, at) => {
    const id = call.id && !taken.has(call.id) ? call.id : `call_${count}_${at}`;
    taken.add(id);
    return { ...call, id };
  });
}
