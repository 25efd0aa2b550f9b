import { sanitize } from "@roslin/client";
import { defineCommand } from "../command.ts";

export const init = defineCommand({
  usage: "init [file]",
  describe: "Write a goal file to start from",
  args: { file: { type: "string", default: "goal.yaml" } },
  async run({ file }, { roslin, console }) {
    roslin.init(file);
    console.result({ file }, () => [sanitize(`Wrote ${file}. Edit it, then: roslin run ${file}`)]);
  },
});
