import { RoslinError } from "@roslin/client";
import { defineCommand, textOption } from "../command.ts";
import { describeAdded, describeSchedules } from "../render/schedules.ts";
import { goalOptions, RUN_OPTIONS } from "./goal-options.ts";

export const schedule = defineCommand({
  usage: "schedule <action> [target]",
  describe: "Add, list or remove goals that run by the clock",
  args: {
    action: { choices: ["add", "list", "rm"] as const, demandOption: true },
    target: { type: "string", describe: "The goal file to add, or the name of the schedule to remove" },
    cron: textOption('When to run it, such as "30 2 * * *"'),
    timezone: textOption("The time zone of --cron. Default: this machine's"),
    name: textOption("The schedule's name. Default: the goal's"),
    ...RUN_OPTIONS,
  },

  async run({ action, target, cron, ...options }, { roslin, console }) {
    if (action === "list") {
      const schedules = await roslin.schedules();
      console.result({ schedules }, (colors) => describeSchedules(schedules, colors));
    } else if (action === "rm") {
      if (target === undefined) throw usage("rm NAME");
      await roslin.unschedule(target);
      console.result({ name: target }, () => [`Removed the schedule ${target}. Its swarms are untouched.`]);
    } else {
      if (target === undefined || cron === undefined) throw usage('add FILE --cron "30 2 * * *"');
      const added = await roslin.schedule(target, { ...goalOptions(options), cron });
      console.result(added, () => describeAdded(added));
      if (added.blocked) console.warn(`For now, ${added.blocked}.`);
    }
  },
});

function usage(form: string): RoslinError {
  return new RoslinError("bad_input", `Write: roslin schedule ${form}`);
}
