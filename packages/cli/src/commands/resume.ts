import { relative } from "node:path";
import { editedFile, parseTarget, Run, readLimits } from "@roslin/client";
import { defineCommand, TARGET, textOption, withClient } from "../command.ts";
import { background, foreground } from "../foreground.ts";
import { DETACH, GOAL_OPTIONS, MODEL_OPTIONS } from "./goal-options.ts";

export const resume = defineCommand({
  usage: "resume <target>",
  describe: "Go on with a paused swarm or clone, or change its goal",
  options: (yargs) =>
    yargs.positional("target", TARGET).options({
      failed: { type: "boolean", describe: "Retry the clones that failed, were skipped or were stopped" },
      file: textOption("Adopt this changed goal file"),
      var: GOAL_OPTIONS.var,
      goal: textOption("Adopt this goal, for the clone or the lead"),
      check: textOption("The check of the new --goal"),
      limit: GOAL_OPTIONS.limit,
      ...MODEL_OPTIONS,
      detach: DETACH,
    }),

  run({ target, failed, file, var: vars, goal, check, limit, model, baseUrl, debug, detach }, invocation) {
    const { context, console } = invocation;
    const options = { failed, file, vars, goal, check, limits: readLimits(limit), model, baseUrl, debug, detach };
    return withClient(context, async (client) => {
      const run = await Run.resume(client, parseTarget(target), options);
      const edited = file === undefined && goal === undefined && editedFile(run.spec.origin);
      if (edited) {
        const path = relative(context.cwd, edited);
        console.warn(
          `${path} has changed, and ${run.swarm} keeps the goal that it had. To adopt the change: roslin resume ${run.swarm} --file ${path}`,
        );
      }
      if (goal !== undefined && check === undefined) console.note("The new goal has no check. --check gives it one.");
      return detach ? background(run, invocation) : foreground(run, invocation, "pause");
    });
  },
});
