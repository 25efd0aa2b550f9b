import type { ImagePart, ToolCall } from "./conversation.ts";
import type { PermissionRequest } from "./question.ts";
import type { AgentSpec, CloneSpec } from "./spec.ts";
import type { RunningLow, Setback } from "./turn.ts";

// An agent is another maker's program that does a clone's thinking and editing, in place of Roslin's own loop.

/** The protocols that the metered endpoint serves: Anthropic's Messages, and OpenAI's Responses and Chat Completions. */
export type ModelProtocol = "messages" | "responses" | "chat";

/** The name under which an agent finds Roslin's tools. */
export const AGENT_MCP_SERVER = "roslin";

/** The tools that Roslin cannot take from an agent, since it has its own. */
const AGENTS_OWN_TOOLS = ["shell", "read", "write", "edit"];

export function agentName({ preset, command }: AgentSpec): string {
  return preset ?? command;
}

/** Why a clone's other settings cannot be kept if its agent runs it, or null if they can. */
export function whyAgentUnfit({ agent, tools, isChat, sandbox, output }: CloneSpec): string | null {
  if (!agent) return null;
  if (isChat) return 'A chat needs Roslin\'s own loop. Remove "agent" from its lead.';
  const removed = tools.without.find((name) => AGENTS_OWN_TOOLS.includes(name));
  if (removed)
    return `An agent has tools of its own, so "${removed}" cannot be taken from it. Use "protect" or "approve".`;
  if (agent.login && sandbox.network === false)
    return "With its own login, an agent has to reach its provider. Give its sandbox a network.";
  return agent.login && output === "summary" ? 'A summary needs a model of Roslin\'s. Choose another "output".' : null;
}

/** What an agent did next. `said` is what it wrote before that. */
export type AgentEvent =
  /** It has begun a call of one of its own tools. */
  | { type: "began"; id: string; what: string }
  /** Such a call has ended. `wrote` is a file that it says it has changed. */
  | {
      type: "acted";
      said: string;
      call: ToolCall;
      output: string;
      succeeded: boolean;
      isReadOnly: boolean;
      waited: boolean;
      wrote?: string;
    }
  /** It waits for the result of one of Roslin's tools. */
  | { type: "called"; said: string; call: ToolCall }
  /** It waits for permission. `paths` are the files that it would change. */
  | { type: "asked"; request: PermissionRequest; paths: string[] }
  /** It has ended its turn: because it `isDone`, or else at a limit of its own. */
  | { type: "stopped"; said: string; isDone: boolean }
  /** The clone has stopped waiting, and the agent goes on. */
  | { type: "cancelled" }
  | RunningLow
  | AgentEnd;

/** Why an agent does nothing more. If it has `exited`, another process of it may go on. */
export type AgentEnd = Setback | { type: "exited"; how: string };

/** What an agent has not been told yet. */
export interface AgentNews {
  /** The result of its last call of one of Roslin's tools. */
  result: { id: string; text: string; images: ImagePart[] } | null;
  text: string;
  /** It is interrupted at once, and not between two of its steps. */
  isUrgent: boolean;
  /** If the news holds mail, the number of the last letter. */
  cursor: number | null;
}
