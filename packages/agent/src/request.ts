import {
  type JournalState,
  type Message,
  type ModelRequest,
  parseArguments,
  pendingMessages,
  remembered,
  type ToolDefinition,
} from "@roslin/protocol";

const cleaned = remembered(clean);

/**
 * The one way from a journal to a request. Whatever a model or a command has produced, the history that comes out is
 * one that providers accept: JSON arguments, well-formed Unicode, no empty turn and no two user turns in a row.
 */
export function buildRequest(state: JournalState, tools: ToolDefinition[]): ModelRequest {
  const messages: Message[] = [];
  for (const original of state.messages.concat(pendingMessages(state))) {
    const message = cleaned(original);
    const previous = messages[messages.length - 1];
    if (message.role === "user" && previous?.role === "user")
      messages[messages.length - 1] = { role: "user", text: `${previous.text}\n\n${message.text}` };
    else if (message.role !== "assistant" || message.calls.length > 0 || message.text.trim()) messages.push(message);
  }
  return { system: state.system.toWellFormed(), messages, tools };
}

function clean(message: Message): Message {
  const text = message.text.toWellFormed();
  if (message.role !== "assistant") return { ...message, text };
  const calls = message.calls.map((call) => ({
    id: call.id,
    name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "_",
    arguments: parseArguments(call) && call.arguments.trim() ? call.arguments.toWellFormed() : "{}",
  }));
  return { ...message, text, calls };
}
