import { defineCommand, stepOption, TARGET, textOption } from "../command.ts";
import { background, foreground } from "../foreground.ts";
import { DETACH, GOAL_OPTIONS, goalOptions, MODEL_OPTIONS, NOTIFY } from "./goal-options.ts";

export const fork = defineCommand({
  usage: "fork <target>",
  describe: "Start a new swarm from a clone as it was after one of its steps",
  args: {
    target: { ...TARGET, describe: "SWARM/CLONE" },
    at: { ...stepOption("The last step to keep, or 0 for none"), demandOption: true },
    tell: textOption("An instruction to read before it goes on"),
    name: textOption("The new swarm's name"),
    limit: GOAL_OPTIONS.limit,
    ...MODEL_OPTIONS,
    notify: NOTIFY,
    detach: DETACH,
  },

  async run(args, invocation) {
    const { roslin, console, interrupts } = invocation;
    interrupts.catchHangUp();
    const run = await roslin.open(args.target).forkRun({ ...goalOptions(args), at: args.at });
    const { swarm, clone, step } = run.spec.fork ?? {};
    console.note(`${run.swarm}: a fork of ${swarm}/${clone}, after its step ${step}`);
    return args.detach ? background(run, invocation) : foreground(run, invocation, "pause");
  },
});
