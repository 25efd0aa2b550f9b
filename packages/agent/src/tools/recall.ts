import { oneLine } from "@roslin/base";
import * as z from "zod/mini";
import { optIn } from "../approval/consent.ts";
import { done, fitToModel } from "../clone.ts";
import { fitMemories, MEMORY_TOOL } from "../memories.ts";
import { defineTool } from "./tool.ts";

const MAX_MEMORIES = 8;
const MAX_TOKENS = 2500;

export const recall = defineTool({
  ...MEMORY_TOOL,
  name: "recall",
  input: z.object({ query: z.string() }),
  propose: (_, { query }) => optIn("recall", query),
  async run(clone, { query }) {
    clone.log({ type: "tool", msg: `recall: ${oneLine(query, 200)}`, fields: { tool: "recall" } });
    const found = await clone.worker("recall", { query, limit: MAX_MEMORIES });
    const memories = fitMemories(found, fitToModel(clone, MAX_TOKENS * 4) / 4);
    return done(clone.prompts.render("tools/recall#found", { memories }));
  },
});
