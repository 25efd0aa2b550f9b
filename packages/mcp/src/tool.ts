import type { CONFINED_PERMISSIONS, ConfinedClient, ConfinedSwarm } from "@roslin/client";
import * as z from "zod";
import type { Background } from "./background.ts";

/** What the calls of one connection share. */
export interface ServerState {
  roslin: ConfinedClient;
  background: Background;
  /** The questions that `wait` has returned, as SWARM/NUMBER. */
  shownQuestions: Set<string>;
}

export interface Call extends ServerState {
  /** Aborts when the client cancels the call, or leaves. */
  signal: AbortSignal;
  /** Opens SWARM or SWARM/CLONE. From then on the call's result is masked for that swarm's secrets too. */
  open(target: string): Promise<ConfinedSwarm>;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  /** A function, so that no other command builds the schema when it starts. */
  input(): Input;
  /** `works` sets clones to work, or changes the user's files. `ends` cannot be taken back. */
  effect: "reads" | "pauses" | "works" | "ends";
  /** Without this permission, the tool is not offered. */
  needs?: keyof typeof CONFINED_PERMISSIONS;
  /** An object is sent as JSON. A text has to be masked before it is cut, or part of a secret could be left. */
  run(args: z.output<Input>, call: Call): Promise<string | object>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool as Tool;
}

export const targetArg = () => z.string().describe("SWARM, or SWARM/CLONE");

export const offsetArg = () => z.int().min(0).optional().describe("Where to go on, as the last result said");

export const questionArg = () =>
  z.int().min(1).describe("The question's number, so that the reply cannot reach a later one");

export function pairsArg(description: string) {
  return z
    .record(z.string(), z.union([z.string(), z.number()]))
    .optional()
    .describe(description);
}
