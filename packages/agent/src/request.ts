import { memoize } from "@roslin/base";
import {
  callsOf,
  type Message,
  type ModelRequest,
  type Part,
  parseArguments,
  type ToolDefinition,
  textOf,
  userMessage,
} from "@roslin/protocol";
import { type JournalState, pendingMessages } from "@roslin/state";

const cleaned = memoize(clean);

/**
 * Builds the request for a journal. Whatever a model or a command has produced, the history that comes out is
 * one that providers accept: JSON arguments, well-formed Unicode, no empty turn and no two user turns in a row.
 */
export function buildRequest(
  state: JournalState,
  tools: ToolDefinition[],
  history = state.messages.concat(pendingMessages(state)),
): ModelRequest {
  const messages: Message[] = [];
  for (const original of history) {
    const message = cleaned(original);
    const previous = messages[messages.length - 1];
    if (message.role === "user" && previous?.role === "user")
      messages[messages.length - 1] = userMessage(`${textOf(previous)}\n\n${textOf(message)}`);
    else if (message.role !== "assistant" || callsOf(message).length > 0 || textOf(message).trim())
      messages.push(message);
  }
  return { system: state.system.toWellFormed(), sharedLength: state.sharedLength, messages, tools };
}

function clean(message: Message): Message {
  return { ...message, content: message.content.map(cleanPart) } as Message;
}

function cleanPart(part: Part): Part {
  if (part.type === "text") return { type: "text", text: part.text.toWellFormed() };
  if (part.type !== "call") return part;
  const { call } = part;
  const name = call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "_";
  const json = parseArguments(call) && call.arguments.trim() ? call.arguments.toWellFormed() : "{}";
  return { type: "call", call: { id: call.id, name, arguments: json } };
}
