import { oneLine } from "@roslin/base";
import * as z from "zod/mini";
import { optIn } from "../approval/consent.ts";
import { done, warn } from "../clone.ts";
import { cancelOnStop } from "../interruptions.ts";
import { defineTool } from "./tool.ts";

export const search = defineTool({
  name: "search",
  input: z.object({ query: z.string().check(z.trim(), z.minLength(1)) }),
  allowed: ({ assignment }) => assignment.spec.sandbox.network !== false,
  propose: (_, { query }) => optIn("search", query),
  async run(clone, { query }) {
    clone.log({ type: "tool", msg: `search: ${oneLine(query, 200)}`, fields: { tool: "search" } });
    const result = await cancelOnStop(clone, clone.worker("search", { query: oneLine(query, 500) }));
    const report = (why: string) => warn(clone, `the search failed: ${why}`);
    if (result.type === "failed") report(result.why);
    if (!("waitMs" in result)) return done(clone.prompts.render(`tools/search#${result.type}`, result));
    report(`the service ${result.type === "busy" ? "is busy" : "blocks this machine"}. docs/web.md lists others`);
    return done(clone.prompts.render(`tools/search#${result.type}`, { minutes: Math.ceil(result.waitMs / 60_000) }));
  },
});
