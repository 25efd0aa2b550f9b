import * as z from "zod/mini";
import { changeFile, proposeChange } from "../files.ts";
import { defineTool } from "./tool.ts";

export const edit = defineTool({
  name: "edit",
  input: z.object({ path: z.string(), old: z.string(), new: z.string() }),
  propose: (_, input) => proposeChange({ action: "edit", ...input }),
  run: (clone, input) => changeFile(clone, { action: "edit", ...input }),
});
