import * as z from "zod/mini";
import { done } from "../clone.ts";
import { describeResult } from "../commands.ts";
import { advance, describePlan, traceOf, withholdPlan } from "../plans.ts";
import { defineTool } from "./tool.ts";

const DEFAULT_WAIT_SECONDS = 60;
const MAX_WAIT_SECONDS = 3600;
const SLEEP = /\bsleep +0*[1-9]/;

export function toWaitMs(seconds: number): number {
  return Math.min(Math.max(seconds, 0), MAX_WAIT_SECONDS) * 1000;
}

export const shell = defineTool({
  name: "shell",
  input: z.object({
    command: z.optional(z.string()),
    commands: z.optional(z.array(z.string())),
    wait: z.optional(z.number()),
  }),
  async run(clone, { command, commands = [], wait = DEFAULT_WAIT_SECONDS }) {
    const plan = command ? [command, ...commands] : commands;
    if (plan.length === 0) return done(clone.prompts.render("tools/shell#nothing"));
    const step = await advance(clone, plan, { waitMs: toWaitMs(wait), overdue: "job", attended: true });
    if (step.type === "withheld") return withholdPlan(clone, step);
    if (step.type !== "over") return step;
    return done(
      await (plan.length === 1 ? describeResult(clone, step.last) : describePlan(clone, step)),
      traceOf(
        step,
        plan.some((each) => SLEEP.test(each)),
      ),
    );
  },
});
