import type { JournalEvent } from "@roslin/protocol";
import type * as z from "zod/mini";
import type { Clone } from "../clone.ts";

/** A schema and a function. Its words are in `configs/prompts/tools/NAME.md`. */
export interface Tool<Input extends z.ZodMiniObject = z.ZodMiniObject> {
  name: string;
  input: Input;
  /** Whether this clone's settings let it use the tool at all. The default is yes. */
  allowed?(clone: Clone): boolean;
  /** Whether this clone can use the tool, or with `argument`, that argument of it. The default is yes. */
  offered?(clone: Clone, argument?: string): boolean;
  /** The JSON Schemas that this clone is shown for some arguments, in place of those of `input`. */
  shapes?(clone: Clone): Record<string, object>;
  /** For a tool that needs consent only where a pattern of `approve` names it: the ways to write what a call is about. */
  subjects?(input: z.output<Input>): string[];
  /** Makes one step. Until that step is a `done` or an end, it is called again with the same input. */
  run(clone: Clone, input: z.output<Input>): Promise<JournalEvent>;
}

export function defineTool<Input extends z.ZodMiniObject>(tool: Tool<Input>): Tool {
  return tool as Tool;
}
