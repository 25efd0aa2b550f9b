import { oneLine } from "@roslin/base";
import * as z from "zod/mini";
import { optIn } from "../approval/consent.ts";
import { done } from "../clone.ts";
import { MEMORY_TOOL } from "../memories.ts";
import { defineTool } from "./tool.ts";

export const forget = defineTool({
  ...MEMORY_TOOL,
  name: "forget",
  input: z.object({ id: z.string() }),
  propose: (_, { id }) => optIn("forget", id),
  async run(clone, input) {
    const id = oneLine(input.id, 40).replace(/^\[|\]$/g, "");
    clone.log({ type: "tool", msg: `forget ${id}`, fields: { tool: "forget" } });
    const wasKnown = await clone.worker("forget", { id });
    return done(clone.prompts.render(`tools/forget#${wasKnown ? "forgotten" : "unknown"}`, { id }));
  },
});
