import type { BuiltInToolName, JournalEvent } from "@roslin/protocol";
import type * as z from "zod/mini";
import type { ProposedStep } from "../approval/consent.ts";
import type { Clone } from "../clone.ts";

/**
 * A built-in tool. The text that describes it to a model is in `configs/prompts/tools/NAME.md`, which needs a section
 * `description` and one section for each argument.
 */
export interface Tool<Input extends z.ZodMiniObject = z.ZodMiniObject> {
  name: BuiltInToolName;
  input: Input;
  /** Takes the place of `input` for a small model. It has fewer arguments, and may require more of them. */
  smallInput?: z.ZodMiniObject & z.ZodMiniType<z.output<Input>>;
  /** Whether the clone's settings let it call the tool at all. Default: yes. */
  allowed?(clone: Clone): boolean;
  /** Whether the model is told of the tool, or with `argument`, of that argument. Default: yes. */
  offered?(clone: Clone, argument?: string): boolean;
  /** JSON Schemas to show for some arguments in place of those in `input`. Such an argument reaches `run` as JSON. */
  schemas?(clone: Clone): Record<string, object>;
  /** What the next `run` would do, if the user may want to approve it. `callTool` asks, so `run` never has to. */
  propose?(clone: Clone, input: z.output<Input>): ProposedStep | null;
  /** For a tool that works in several steps: what it has done so far, for the model to read if a step is refused. */
  describeProgress?(clone: Clone, input: z.output<Input>): Promise<string>;
  /**
   * Does the next part of the call. Until it returns `done` or ends the clone, it is called again with the same input.
   */
  run(clone: Clone, input: z.output<Input>): Promise<JournalEvent>;
}

export function defineTool<Input extends z.ZodMiniObject>(tool: Tool<Input>): Tool {
  return tool as Tool;
}
