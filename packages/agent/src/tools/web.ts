import { oneLine } from "@roslin/base";
import * as z from "zod/mini";
import { type Clone, done, fitted } from "../clone.ts";
import { unlessHushed } from "../interruptions.ts";
import { defineTool } from "./tool.ts";

const PAGE_CHARS = 12_000;

const allowed = ({ assignment }: Clone) => assignment.spec.sandbox.network;

export const search = defineTool({
  name: "search",
  input: z.object({ query: z.string().check(z.trim(), z.minLength(1)) }),
  allowed,
  subjects: ({ query }) => [query],
  async run(clone, { query }) {
    clone.log({ type: "tool", msg: `search: ${oneLine(query, 200)}`, fields: { tool: "search" } });
    const result = await unlessHushed(clone, clone.equipment("search", { query: oneLine(query, 500) }));
    if (result.type === "failed") clone.log({ type: "notice", level: "warn", msg: `the search failed: ${result.why}` });
    return done(clone.prompts.render(`tools/search#${result.type}`, result));
  },
});

export const browse = defineTool({
  name: "browse",
  input: z.object({ url: z.string(), page: z.optional(z.number()), scripts: z.optional(z.boolean()) }),
  allowed,
  subjects: ({ url }) => [url],
  async run(clone, { url, page = 1, scripts = false }) {
    const visit = { url, page: Math.max(1, Math.floor(page)), scripts, pageChars: fitted(clone, PAGE_CHARS) };
    clone.log({
      type: "tool",
      msg: `browse ${oneLine(url, 300)}${page > 1 ? `, page ${page}` : ""}`,
      fields: { tool: "browse" },
    });
    const result = await unlessHushed(clone, clone.equipment("browse", visit));
    if (result.type === "failed")
      clone.log({ type: "notice", level: "warn", msg: `it could not be read: ${result.why}` });
    const next = result.type === "found" && result.page < result.pages && result.page + 1;
    return done(clone.prompts.render(`tools/browse#${result.type}`, { ...result, next }));
  },
});
