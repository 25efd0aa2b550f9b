import { oneLine } from "@roslin/base";
import * as z from "zod/mini";
import { optIn } from "../approval/consent.ts";
import { done } from "../clone.ts";
import { cancelOnStop } from "../interruptions.ts";
import { defineTool } from "./tool.ts";

export const search = defineTool({
  name: "search",
  input: z.object({ query: z.string().check(z.trim(), z.minLength(1)) }),
  allowed: ({ assignment }) => assignment.spec.sandbox.network,
  propose: (_, { query }) => optIn("search", query),
  async run(clone, { query }) {
    clone.log({ type: "tool", msg: `search: ${oneLine(query, 200)}`, fields: { tool: "search" } });
    const result = await cancelOnStop(clone, clone.worker("search", { query: oneLine(query, 500) }));
    if (result.type === "failed") clone.log({ type: "notice", level: "warn", msg: `the search failed: ${result.why}` });
    return done(clone.prompts.render(`tools/search#${result.type}`, result));
  },
});
