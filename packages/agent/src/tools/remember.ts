import { oneLine } from "@roslin/base";
import { MAX_MEMORY_CHARS } from "@roslin/protocol";
import * as z from "zod/mini";
import { optIn } from "../approval/consent.ts";
import { done } from "../clone.ts";
import { MEMORY_TOOL } from "../memories.ts";
import { defineTool } from "./tool.ts";

export const remember = defineTool({
  ...MEMORY_TOOL,
  name: "remember",
  input: z.object({ text: z.string().check(z.trim(), z.minLength(1)) }),
  propose: (_, { text }) => optIn("remember", text),
  async run(clone, { text }) {
    if (text.length > MAX_MEMORY_CHARS)
      return done(clone.prompts.render("tools/remember#too-long", { most: MAX_MEMORY_CHARS }));
    clone.log({ type: "tool", msg: `remember: ${oneLine(text, 200)}`, fields: { tool: "remember" } });
    const { id, merged } = await clone.worker("remember", { text });
    return done(clone.prompts.render("tools/remember#stored", { id, merged: merged.join(", ") }));
  },
});
