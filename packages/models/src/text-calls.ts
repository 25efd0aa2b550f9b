import {
  assistantMessage,
  callsOf,
  flatten,
  type Message,
  type ModelRequest,
  parseArguments,
  type ToolDefinition,
  textOf,
  userMessage,
} from "@roslin/protocol";

/** Renders a section of the prompt file for text calls. */
export type Render = (section: string, view: object) => string;

const EXAMPLE = ["goal", "call", "result", "finish"];

/** The same request for a model with no tool calling: its tools, calls and results are all in its text. */
export function withTextCalls(request: ModelRequest, render: Render): ModelRequest {
  const { system, sharedLength, messages, tools } = request;
  // A small model copies what it has seen done far better than it follows a description.
  const turns = (tools.length === 0 ? [] : EXAMPLE).map((section, at): Message => {
    const text = render(`example-${section}`, {});
    return at % 2 === 0 ? userMessage(text) : assistantMessage(text);
  });
  for (const message of messages) {
    const previous = turns.at(-1);
    if (message.role === "assistant") {
      const calls = callsOf(message).map((call) =>
        render("call", { name: call.name, arguments: spaced(parseArguments(call) ?? {}) }),
      );
      turns.push(assistantMessage([textOf(message).trim(), ...calls].filter(Boolean).join("\n")));
      continue;
    }
    const text = message.role === "tool" ? render("result", flatten(message)) : textOf(message);
    // Many chat templates insist that the roles alternate.
    if (previous?.role === "user") turns.splice(-1, 1, userMessage(`${textOf(previous)}\n${text}`));
    else turns.push(userMessage(text));
  }
  const listing = tools.length === 0 ? "" : `${render("tools", { tools: tools.map(outline) })}\n\n`;
  return {
    ...request,
    system: listing + system,
    sharedLength: sharedLength && listing.length + sharedLength,
    messages: turns,
    tools: [],
  };
}

/** JSON with a space after each colon and comma, as models write it, so that a server's cache matches its own reply. */
function spaced(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spaced).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, item]) => `${JSON.stringify(key)}: ${spaced(item)}`)
    .join(", ")}}`;
}

export interface Parameter {
  name: string;
  type: string;
  /** For an array, the type of its items. */
  items: string | undefined;
  description: string;
  isRequired: boolean;
}

export function parametersOf({ parameters }: ToolDefinition): Parameter[] {
  const { properties = {}, required = [] } = parameters as {
    properties?: Record<string, { type?: string | string[]; items?: { type?: string }; description?: string }>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, { type = "any", items, description = "" }]) => ({
    name,
    type: [type].flat().join(" | "),
    items: items?.type,
    description,
    isRequired: required.includes(name),
  }));
}

function outline(tool: ToolDefinition) {
  const parameters = parametersOf(tool);
  const signature = parameters.map(({ name, type, isRequired }) => `${name}${isRequired ? "" : "?"}: ${type}`);
  return { ...tool, signature: signature.join(", "), notes: parameters.filter(({ description }) => description) };
}
