import { sanitize } from "@roslin/client";
import { defineCommand, TARGET, textOption } from "../command.ts";
import { toJson } from "../console.ts";

export const exportCommand = defineCommand({
  usage: "export <target>",
  describe: "Print a swarm or one clone as JSON, with its state and no secret",
  args: {
    target: TARGET,
    out: textOption("Write it to this file instead"),
    "config-only": { type: "boolean", describe: "Leave out all that it has done and remembers" },
    workspace: { type: "boolean", describe: "Add its files, which makes it a backup" },
  },
  async run({ target, out, configOnly, workspace }, { roslin, console }) {
    const saved = await roslin.open(target).save({ out, configOnly, workspace });
    if (out === undefined) console.out.print(toJson(saved));
    else console.result({ file: out }, () => [sanitize(`Wrote ${out}. To go on from it: roslin run ${out}`)]);
  },
});
