import { sanitize } from "@roslin/client";
import { defineCommand, EXIT } from "../command.ts";

export const init = defineCommand({
  usage: "init [file]",
  describe: "Write a goal file to start from",
  options: (yargs) => yargs.positional("file", { type: "string", default: "goal.yaml" }),
  async run({ file }, { roslin, console }) {
    roslin.init(file);
    console.result({ file }, () => [sanitize(`Wrote ${file}. Edit it, then: roslin run ${file}`)]);
    return EXIT.succeeded;
  },
});
