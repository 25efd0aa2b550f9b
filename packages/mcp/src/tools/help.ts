import * as z from "zod";
import { readPage, readSkill } from "../guide.ts";
import { pageOf } from "../page.ts";
import { defineTool, offsetArg } from "../tool.ts";

export const help = defineTool({
  name: "help",
  description: "Read how to write a good goal file, with examples. Call it before you write one.",
  input: () =>
    z.strictObject({
      page: z
        .string()
        .optional()
        .describe("A page of the manual instead, such as goal-file, lists, limits or workspaces"),
      offset: offsetArg(),
    }),
  effect: "reads",
  run: async ({ page, offset }) => pageOf(page ? readPage(page) : readSkill(), offset),
});
