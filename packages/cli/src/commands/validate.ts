import { listNames, namesAtStart, plural, sanitize } from "@roslin/client";
import { defineCommand, REQUIRED } from "../command.ts";
import { goalOptions, RUN_OPTIONS } from "./goal-options.ts";

export const validate = defineCommand({
  usage: "validate <file>",
  describe: "Check a goal file, and start nothing",
  args: { file: REQUIRED, ...RUN_OPTIONS },
  async run(args, { roslin, console }) {
    const { spec, warnings } = roslin.readGoalFile(args.file, goalOptions(args));
    for (const warning of warnings) console.warn(warning);
    const names = namesAtStart(spec);
    console.result({ spec, warnings }, () => [
      `${sanitize(args.file)} is valid. It makes ${plural(names.length, "clone")}: ${listNames(names)}.`,
    ]);
  },
});
