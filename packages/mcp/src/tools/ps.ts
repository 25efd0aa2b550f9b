import * as z from "zod";
import { fitting, PAGE_CHARS, startOf } from "../page.ts";
import { describeStatus } from "../status.ts";
import { defineTool, offsetArg } from "../tool.ts";

const REASON_CHARS = 300;

export const ps = defineTool({
  name: "ps",
  description:
    "List this project's swarms, newest first. With `swarm`, show its status, cost, result, clones and open questions.",
  input: () =>
    z.strictObject({
      swarm: z.string().optional().describe("SWARM, or SWARM/CLONE for that clone's whole result or question"),
      offset: offsetArg(),
    }),
  effect: "reads",
  async run({ swarm: target, offset = 0 }, { roslin, open }) {
    if (target !== undefined) {
      const swarm = await open(target);
      const canApprove = roslin.policy.has("approve");
      return describeStatus(swarm.report(), { redactor: swarm.redactor, canApprove, offset });
    }
    const rows = roslin.redactor
      .deep((await roslin.list()).slice(offset))
      .map(({ swarm, status, reason, created, finished, total, usd, workspace }) => ({
        ...{ swarm, status, created, finished, total, usd, workspace },
        ...(reason && { reason: startOf(reason, REASON_CHARS) }),
      }));
    const swarms = fitting(rows, PAGE_CHARS / 2);
    const rest = rows.length - swarms.length;
    return {
      swarms,
      ...(rest > 0 && { left_out: `${rest} older swarms. Call again with offset: ${offset + swarms.length}` }),
    };
  },
});
