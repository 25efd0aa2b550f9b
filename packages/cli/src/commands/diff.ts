import { defineCommand, stepOption, TARGET } from "../command.ts";
import { statRows, totalOf } from "../render/changes.ts";
import { paintPatch } from "../render/patch.ts";
import { table } from "../render/table.ts";

export const diff = defineCommand({
  usage: "diff <target>",
  describe: "Print what a swarm or a clone has changed, as a patch",
  args: {
    target: TARGET,
    at: stepOption("Only what this step of the clone changed"),
    stat: { type: "boolean", describe: "List the files, with counts of lines" },
  },
  async run({ target, at, stat }, { roslin, console }) {
    const { bytes, ...result } = await roslin.open(target).rawDiff({ at });
    const { files } = result;
    if (files.length === 0) console.note("Nothing has changed.");
    // A patch for another program has to keep every byte.
    if (!stat && !console.isJson && !console.out.isTerminal) return console.out.write(bytes);
    const patch = bytes.toString();
    console.result(stat ? result : { ...result, patch }, (colors) =>
      stat
        ? [...table(statRows(files, colors)), ...(files.length > 0 ? [totalOf(files)] : [])]
        : paintPatch(patch, colors),
    );
  },
});
