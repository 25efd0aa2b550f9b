import * as z from "zod/mini";
import { done } from "../clone.ts";
import { describeResult, describeSequence, runCommand, succeeded, toTaskResult, toWaitMs } from "../commands.ts";
import { describeAction } from "../memories.ts";
import { defineTool } from "./tool.ts";

const DEFAULT_WAIT_SECONDS = 60;
const SLEEP = /\bsleep +0*[1-9]/;

/** Runs one command, or several until one fails. Each command is one `run`, and needs its own consent. */
export const shell = defineTool({
  name: "shell",
  input: z.object({
    command: z.optional(z.string()),
    commands: z.optional(z.array(z.string())),
    wait: z.optional(z.number()),
  }),
  propose(clone, input) {
    const text = commandsIn(input)[clone.journal.state.progress.length];
    return text === undefined ? null : { action: "run", text };
  },
  async describeProgress(clone, input) {
    const commands = commandsIn(input);
    return commands.length === 1 ? "" : describeSequence(clone, commands, clone.journal.state.progress);
  },
  async run(clone, { wait = DEFAULT_WAIT_SECONDS, ...input }) {
    const { progress } = clone.journal.state;
    const commands = commandsIn(input);
    const command = commands[progress.length];
    if (command === undefined) return done(clone.prompts.render("tools/shell#nothing"));

    const result = await runCommand(clone, command, { waitMs: toWaitMs(wait), overdue: "job", attended: true });
    // A command that runs on as a job may be the server that the check needs.
    const isUseful = succeeded(result) || result.state === "running";
    const action = isUseful ? describeAction(clone, "command", { command }) : undefined;
    if (succeeded(result) && progress.length + 1 < commands.length) return { type: "ran", result, action };

    const text =
      commands.length === 1 ? describeResult(clone, result) : describeSequence(clone, commands, [...progress, result]);
    return done(await text, toTaskResult(result, { action, waited: commands.some((each) => SLEEP.test(each)) }));
  },
});

function commandsIn({ command, commands = [] }: { command?: string; commands?: string[] }): string[] {
  return command ? [command, ...commands] : commands;
}
