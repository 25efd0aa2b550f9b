import { oneLine } from "@roslin/protocol";
import * as z from "zod/mini";
import { end } from "../clone.ts";
import { conclude } from "../conclude.ts";
import { defineTool } from "./tool.ts";

export const finish = defineTool({
  name: "finish",
  input: z.object({ result: z.string(), failed: z.optional(z.boolean()) }),
  async run(clone, { result, failed }) {
    if (!failed) return conclude(clone, result, "model");
    return end(clone, { status: "failed", result, reason: `it gave up: ${oneLine(result, 300)}`, checked: false });
  },
});
