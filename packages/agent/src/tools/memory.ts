import { oneLine } from "@roslin/base";
import { MAX_MEMORY_CHARS } from "@roslin/protocol";
import * as z from "zod/mini";
import { type Clone, done, fitted } from "../clone.ts";
import { within } from "../memories.ts";
import { defineTool } from "./tool.ts";

const RECALLED = { most: 8, tokens: 2500 };

const memoryTool = {
  allowed: ({ assignment }: Clone) => assignment.spec.memory !== null,
  // A simple model does better with few tools, and is still given its memories at the start.
  offered: ({ model }: Clone) => !model?.isSimple,
};

export const remember = defineTool({
  ...memoryTool,
  name: "remember",
  input: z.object({ text: z.string().check(z.trim(), z.minLength(1)) }),
  subjects: ({ text }) => [text],
  async run(clone, { text }) {
    if (text.length > MAX_MEMORY_CHARS)
      return done(clone.prompts.render("tools/remember#too-long", { most: MAX_MEMORY_CHARS }));
    clone.log({ type: "tool", msg: `remember: ${oneLine(text, 200)}`, fields: { tool: "remember" } });
    const { id, merged } = await clone.equipment("remember", { text });
    return done(clone.prompts.render("tools/remember#stored", { id, merged: merged.join(", ") }));
  },
});

export const recall = defineTool({
  ...memoryTool,
  name: "recall",
  input: z.object({ query: z.string() }),
  subjects: ({ query }) => [query],
  async run(clone, { query }) {
    clone.log({ type: "tool", msg: `recall: ${oneLine(query, 200)}`, fields: { tool: "recall" } });
    const found = await clone.equipment("recall", { query, limit: RECALLED.most });
    return done(
      clone.prompts.render("tools/recall#found", { memories: within(found, fitted(clone, RECALLED.tokens * 4) / 4) }),
    );
  },
});

export const forget = defineTool({
  ...memoryTool,
  name: "forget",
  input: z.object({ id: z.string() }),
  subjects: ({ id }) => [id],
  async run(clone, { id: typed }) {
    const id = oneLine(typed, 40).replace(/^\[|\]$/g, "");
    clone.log({ type: "tool", msg: `forget ${id}`, fields: { tool: "forget" } });
    return done(
      clone.prompts.render(`tools/forget#${(await clone.equipment("forget", { id })) ? "forgotten" : "unknown"}`, {
        id,
      }),
    );
  },
});
