import * as z from "zod/mini";
import { done, intend } from "../clone.ts";
import { describeResult, logResult, maxChars, succeeded, toWaitMs } from "../commands.ts";
import { interruptOnMail } from "../interruptions.ts";
import { defineTool } from "./tool.ts";

const DEFAULT_WAIT_SECONDS = 10;

export const job = defineTool({
  name: "job",
  input: z.object({
    id: z.optional(z.number()),
    input: z.optional(z.string()),
    kill: z.optional(z.boolean()),
    wait: z.optional(z.number()),
  }),
  // The job may be a shell, and then the input is a command.
  propose: (_, { input, kill }) => (input === undefined || kill ? null : { action: "type into a job", text: input }),
  async run(clone, { id: job = null, input = null, kill = false, wait = DEFAULT_WAIT_SECONDS }) {
    const { id } = intend(clone, null, input);
    const action = kill ? "kill" : input === null ? "read" : `type ${JSON.stringify(input)}`;
    clone.log({ type: "tool", msg: `job${job === null ? "" : ` ${job}`}: ${action}`, fields: { tool: "job" } });
    const request = { id, job, input, kill, waitMs: toWaitMs(wait), maxChars: maxChars(clone) };
    const result = await interruptOnMail(clone, id, clone.sandbox("job", request));
    if (result.state === "unknown") {
      clone.log({ type: "output", level: "warn", msg: "[there is no such job]" });
      return done(clone.prompts.render("tools/job#unknown", { jobs: result.jobs.join(", ") }));
    }
    logResult(clone, result);
    const waited = result.state === "running" && !result.waiting && input === null && wait >= 1;
    const ending = result.state === "running" ? null : succeeded(result) ? "succeeded" : "failed";
    const state = input !== null && !kill ? "typed" : ending;
    // A job's number on an exit would read as "it left processes running".
    const text = await describeResult(clone, result.state === "exited" ? { ...result, job: null } : result);
    return done(text, state ? { kind: "job_changed", job: result.job, state } : { kind: waited ? "waited" : "plain" });
  },
});
