import { RoslinError } from "@roslin/base";
import { type AgentSpec, agentName, type ModelProtocol } from "@roslin/protocol";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import type { Preset } from "./preset.ts";
import { qwen } from "./qwen.ts";

export const PRESETS: Record<string, Preset> = { claude, codex, gemini, opencode, qwen };

const PROTOCOL_NAMES: Record<ModelProtocol, string> = {
  messages: "Anthropic's Messages",
  responses: "OpenAI's Responses",
  chat: "Chat Completions",
};

export function presetOf({ preset }: AgentSpec): Preset | undefined {
  return PRESETS[preset ?? ""];
}

export function notInstalled(agent: AgentSpec): RoslinError {
  const preset = presetOf(agent);
  const fix = preset
    ? `Install it with: npm install -g ${preset.package}`
    : 'Put it on the PATH or in the workspace, or install it in "setup".';
  return new RoslinError("setup", `The agent's program, ${agent.command}, was not found. ${fix}`);
}

/** The protocol in which an agent is to ask a model: the model's own if the agent has that. */
export function protocolFor(agent: AgentSpec, model: { name: string; protocols: ModelProtocol[] }): ModelProtocol {
  const wanted = presetOf(agent)?.protocols;
  const protocol = model.protocols.find((each) => wanted?.includes(each) ?? true);
  if (protocol) return protocol;
  const why = wanted
    ? `speaks only ${describeProtocols(wanted)}, which ${model.name} does not`
    : `cannot use ${model.name}`;
  const fix = agent.preset ? `, or let it use its own login: {preset: ${agent.preset}, login: true}` : "";
  throw new RoslinError("setup", `The agent ${agentName(agent)} ${why}. Choose another model${fix}.`);
}

export function describeProtocols(protocols: ModelProtocol[]): string {
  return protocols.map((each) => PROTOCOL_NAMES[each]).join(" and ");
}
