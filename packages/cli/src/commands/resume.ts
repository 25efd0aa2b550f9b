import { relative } from "node:path";
import { editedFile } from "@roslin/client";
import { defineCommand, TARGET, textOption } from "../command.ts";
import { background, foreground } from "../foreground.ts";
import { DETACH, GOAL_OPTIONS, goalOptions, MODEL_OPTIONS, NOTIFY, SAMPLE } from "./goal-options.ts";

export const resume = defineCommand({
  usage: "resume <target>",
  describe: "Go on with a paused swarm or clone, or change its goal",
  args: {
    target: TARGET,
    failed: { type: "boolean", describe: "Retry the clones that failed, were skipped or were stopped" },
    file: textOption("Adopt this changed goal file"),
    var: GOAL_OPTIONS.var,
    goal: textOption("Adopt this goal, for the clone or the lead"),
    check: textOption("The check of the new --goal"),
    limit: GOAL_OPTIONS.limit,
    ...MODEL_OPTIONS,
    sample: SAMPLE,
    notify: NOTIFY,
    detach: DETACH,
  },

  async run(args, invocation) {
    const { roslin, console } = invocation;
    const { target, file, goal, check, detach } = args;
    invocation.interrupts.catchHangUp();
    const run = await roslin.open(target).resumeRun(goalOptions(args));
    const edited = file === undefined && goal === undefined && editedFile(run.spec.origin);
    if (edited) {
      const path = relative(roslin.context.cwd, edited);
      console.warn(
        `${path} has changed, and ${run.swarm} keeps the goal that it had. To adopt the change: roslin resume ${run.swarm} --file ${path}`,
      );
    }
    if (goal !== undefined && check === undefined) console.note("The new goal has no check. --check gives it one.");
    return detach ? background(run, invocation) : foreground(run, invocation, "pause");
  },
});
