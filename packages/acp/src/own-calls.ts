import { isAbsolute, relative } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { clipMiddle, mapStrings, oneLine, shellQuote } from "@roslin/base";
import { type AgentEvent, type LogEntry, AGENT_MCP_SERVER as SERVER } from "@roslin/protocol";

// What an agent reports of a call of one of its own tools, in Roslin's terms.

const MAX_CHARS = { argument: 16_000, title: 300 };
const READ_ONLY_KINDS = ["read", "search", "think", "fetch", "switch_mode"];
const FILE_KINDS = ["edit", "delete", "move"];

/** The command line of a call that runs one. */
export function commandOf(call: ToolCallUpdate): string | null {
  return statedCommand(call) ?? (call.kind === "execute" ? (call.title ?? "") : null);
}

/** Some agents leave a call pending while it runs, and some send its input a little after they have begun it. */
export function isDescribed(call: ToolCallUpdate): boolean {
  const hasInput = Object.keys(Object(call.rawInput)).length > 0;
  if (call.kind === "execute" && call.rawInput) return statedCommand(call) !== null;
  return hasInput || call.status === "in_progress";
}

function statedCommand({ kind, rawInput }: ToolCallUpdate): string | null {
  const { command, cmd = command } = Object(rawInput);
  if (Array.isArray(cmd))
    return cmd.map((word) => (/^[\w./=-]+$/.test(word) ? word : shellQuote(String(word)))).join(" ");
  return typeof cmd === "string" && (kind ?? "execute") === "execute" ? cmd : null;
}

/** An agent reports its calls of Roslin's tools too. Each names the server and the tool in its own way. */
export function isOfRoslin(call: ToolCallUpdate, tools: string[]): boolean {
  const { command, cmd = command, server } = Object(call.rawInput);
  // The title of a command is the model's to choose.
  if (cmd !== undefined || (call.kind === "execute" && server !== SERVER) || FILE_KINDS.includes(call.kind ?? ""))
    return false;
  const spellings = tools
    .map(toWords)
    .flatMap((tool) => [`mcp ${SERVER} ${tool}`, `${SERVER} ${tool}`, `${tool} ${SERVER} mcp server`]);
  const names = [call.name, call.title, call._meta?.toolName].map((name) => `${toWords(String(name))} `);
  return names.some((name) => spellings.some((each) => name.startsWith(`${each} `)));
}

function toWords(name: string): string {
  return name
    .slice(0, MAX_CHARS.title)
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim();
}

export function isReadOnly({ kind }: ToolCallUpdate): boolean {
  return READ_ONLY_KINDS.includes(kind ?? "");
}

/** The paths that a call names, from the workspace if they lie in it. */
function pathsOf({ locations, content }: ToolCallUpdate, workspace: string): string[] {
  const all = [...(content ?? []).flatMap((part) => (part.type === "diff" ? part : [])), ...(locations ?? [])];
  const fromWorkspace = (path: string) => (path.startsWith(`${workspace}/`) ? relative(workspace, path) : path);
  return [...new Set(all.map(({ path }) => fromWorkspace(path)))];
}

export function changedPath(call: ToolCallUpdate, workspace: string): string | undefined {
  return FILE_KINDS.includes(call.kind ?? "") ? pathsOf(call, workspace).find((path) => !isAbsolute(path)) : undefined;
}

export function describeCall(call: ToolCallUpdate, workspace: string): string {
  const paths = pathsOf(call, workspace).join(", ");
  const isOnFiles = paths && [...FILE_KINDS, "read"].includes(call.kind ?? "");
  return commandOf(call) ?? oneLine(isOnFiles ? `${call.kind} ${paths}` : (call.title ?? "a tool"), MAX_CHARS.title);
}

export function toLogEntry(call: ToolCallUpdate, workspace: string): LogEntry {
  const msg = describeCall(call, workspace);
  return commandOf(call) === null
    ? { type: "tool", msg, fields: { tool: call.kind ?? "other" } }
    : { type: "command", msg };
}

/** A command is recorded as a call of Roslin's `shell` is. Any other call has a name that no tool of Roslin's has. */
export function toRecordedCall(call: ToolCallUpdate, workspace: string): { name: string; arguments: string } {
  const command = commandOf(call);
  const input = command === null ? { what: describeCall(call, workspace), input: call.rawInput } : { command };
  const clipped = mapStrings(input, (text) => clipMiddle(text, MAX_CHARS.argument));
  return { name: command === null ? `agent_${call.kind ?? "other"}` : "shell", arguments: JSON.stringify(clipped) };
}

export function outputOf(call: ToolCallUpdate): string {
  const { rawOutput } = call;
  const { formatted_output, output = formatted_output } = Object(rawOutput);
  const raw =
    typeof output === "string" ? output : typeof rawOutput === "object" ? JSON.stringify(rawOutput) : rawOutput;
  return contentOf(call) || String(raw ?? "");
}

function contentOf({ content }: ToolCallUpdate): string {
  const marked = (mark: string, text: string) => text.replace(/\n$/, "").replace(/^/gm, `${mark} `);
  const texts = (content ?? []).flatMap((part) => {
    if (part.type === "diff") return [part.oldText ? marked("-", part.oldText) : [], marked("+", part.newText)].flat();
    return part.type === "content" && part.content.type === "text" ? part.content.text : [];
  });
  return texts.join("\n");
}

/** The user is shown the whole of a command or a change, since that is what they consent to. */
export function toAsked(call: ToolCallUpdate, workspace: string): Extract<AgentEvent, { type: "asked" }> {
  const id = call.toolCallId;
  const command = commandOf(call);
  // A title may put words of its own before a command. Behind `env`, a pattern matches at any word.
  if (command !== null)
    return {
      type: "asked",
      request: { id, action: "run", text: command, command: command === call.title ? `env ${command}` : command },
      paths: [],
    };
  const action = describeCall(call, workspace);
  const text = contentOf(call) || (call.rawInput ? JSON.stringify(call.rawInput, null, 2) : "");
  const paths = FILE_KINDS.includes(call.kind ?? "") ? pathsOf(call, workspace) : [];
  const verb = call.kind === "delete" ? "rm" : call.kind === "move" ? "mv" : "edit";
  const spelt = paths.length > 0 ? [verb, ...paths.map(shellQuote)].join(" ") : `env ${action}`;
  return { type: "asked", request: { id, action, text, command: spelt }, paths };
}
