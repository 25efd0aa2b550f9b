import { readFileSync } from "node:fs";
import { installed } from "@roslin/system";

/** The value of a goal's `agent` for a program of Node's with this source, which needs no file in the sandbox. */
export function agentOf(source: string, settings: object = {}): string {
  return JSON.stringify({ command: "node", args: ["-e", source], ...settings });
}

/** An agent that does what the scripted model says, with `shell`, `write` and Roslin's tools. */
export function scriptedAgent(settings: object = {}): string {
  return agentOf(readFileSync(installed("packages", "testkit", "src", "acp-agent.cjs"), "utf8"), settings);
}
