import * as z from "zod";
import { pageOf } from "../page.ts";
import { defineTool, offsetArg, targetArg } from "../tool.ts";

export const diff = defineTool({
  name: "diff",
  description: "Read what a swarm or a clone has changed, as a patch. For a large change, start with `stat`.",
  input: () =>
    z.strictObject({
      target: targetArg(),
      at: z.int().min(0).optional().describe("Only what this step of an isolated clone changed. Steps count from 1"),
      stat: z.boolean().optional().describe("List the files, with counts of lines"),
      offset: offsetArg(),
    }),
  effect: "reads",
  async run({ target, at, stat, offset }, { open }) {
    const swarm = await open(target);
    const { files, patch } = await swarm.diff(at);
    if (files.length === 0) return "Nothing has changed.";
    const rows = files.map(
      ({ path, how, added, removed }) => `${how} ${path}${added === null ? "" : ` +${added} -${removed}`}\n`,
    );
    return pageOf(swarm.redactor.text(stat ? rows.join("") : patch), offset);
  },
});
