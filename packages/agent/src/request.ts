import {
  type JournalState,
  type Message,
  type ModelRequest,
  parseArguments,
  pendingMessages,
  type ToolDefinition,
} from "@roslin/protocol";

/**
 * The one way from a journal to a request. Whatever a model or a command has produced, the history that comes out is
 * one that providers accept: JSON arguments, well-formed Unicode, no empty turn and no two user turns in a row.
 */
export function buildRequest(state: JournalState, tools: ToolDefinition[]): ModelRequest {
  const messages: Message[] = [];
  for (const message of [...state.messages, ...pendingMessages(state)]) {
    const text = message.text.toWellFormed();
    const previous = messages.at(-1);
    if (message.role === "assistant") {
      const calls = message.calls.map((call) => ({
        id: call.id,
        name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "_",
        arguments: parseArguments(call) && call.arguments.trim() ? call.arguments.toWellFormed() : "{}",
      }));
      if (text.trim() || calls.length > 0) messages.push({ ...message, text, calls });
    } else if (message.role === "user" && previous?.role === "user") {
      previous.text += `\n\n${text}`;
    } else {
      messages.push({ ...message, text });
    }
  }
  return { system: state.system.toWellFormed(), messages, tools };
}
