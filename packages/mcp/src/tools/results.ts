import { formatResults, parseTarget } from "@roslin/client";
import * as z from "zod";
import { pageOf } from "../page.ts";
import { defineTool, offsetArg } from "../tool.ts";

export const results = defineTool({
  name: "results",
  description: "Read a row for each item of a swarm's lists, or else for each clone, with its status, result and cost.",
  input: () =>
    z.strictObject({
      target: z.string().describe("SWARM, or SWARM/GROUP for one list or stage"),
      format: z.enum(["jsonl", "csv", "markdown"]).optional().describe("Default: jsonl"),
      offset: offsetArg(),
    }),
  effect: "reads",
  async run({ target, format = "jsonl", offset }, { open }) {
    const { swarm, clone: group } = parseTarget(target);
    const table = (await open(swarm)).results(group);
    return table.rows.length === 0 ? "There are no rows yet." : pageOf(formatResults(table, format), offset);
  },
});
