import * as z from "zod";

// What a user's tool module gets from "roslin".

export { z };

export interface ToolContext<State> {
  /** Saved with the clone after each call that returns. Change it in place, or assign to it. It has to be JSON. */
  state: State;
  swarm: string;
  clone: string;
  /** The workspace's folder on this machine, which is also the working folder. */
  workspace: string | null;
  vars: Record<string, string>;
}

export interface Tool<Input extends z.ZodType = z.ZodType, State = Record<string, unknown>> {
  name: string;
  description: string;
  /** A `z.object`. If unset, the tool takes no arguments. */
  input?: Input;
  /** The state before the first call. Default: an empty object. */
  state?: State;
  /** The variables of the worker that it needs in `process.env`. Their values are masked as keys are. */
  env?: string[];
  /** Returns text, or a value that is sent as JSON. The model is shown the message of anything that it throws. */
  run(input: z.output<Input>, context: ToolContext<State>): unknown;
}

export function defineTool<Input extends z.ZodType, State = Record<string, unknown>>(
  tool: Tool<Input, State>,
): Tool<Input, State> {
  return tool;
}
