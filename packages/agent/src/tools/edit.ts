import type { FileChange } from "@roslin/protocol";
import * as z from "zod/mini";
import { refuse } from "../clone.ts";
import { changeFile, proposeChange } from "../files.ts";
import { defineTool } from "./tool.ts";

const input = z.object({
  path: z.string(),
  old: z.optional(z.string()),
  new: z.optional(z.string()),
  all: z.optional(z.boolean()),
  edits: z.optional(z.array(z.object({ old: z.string(), new: z.string(), all: z.optional(z.boolean()) }))),
});

export const edit = defineTool({
  name: "edit",
  input,
  smallInput: z.object({ path: z.string(), old: z.string(), new: z.string() }),
  propose(_, given) {
    const change = toChange(given);
    return change && proposeChange(change);
  },
  async run(clone, given) {
    const change = toChange(given);
    return change ? changeFile(clone, change) : refuse(clone, clone.prompts.render("tools/edit#unclear"));
  },
});

/** Null unless the call has exactly one of the two forms. Some models fill in the other with empty values. */
function toChange({ path, old, new: typed, all, edits = [] }: z.output<typeof input>): FileChange | null {
  if (edits.length === 0)
    return old === undefined || typed === undefined ? null : { action: "edit", path, old, new: typed, all };
  return old || typed
    ? null
    : { action: "edit", path, edits: edits.map((each) => ({ ...each, all: each.all ?? all })) };
}
