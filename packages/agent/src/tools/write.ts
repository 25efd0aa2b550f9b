import * as z from "zod/mini";
import { changeFile, proposeChange } from "../files.ts";
import { defineTool } from "./tool.ts";

export const write = defineTool({
  name: "write",
  input: z.object({ path: z.string(), content: z.string() }),
  propose: (_, input) => proposeChange({ action: "write", ...input }),
  run: (clone, input) => changeFile(clone, { action: "write", ...input }),
});
