import { sanitize } from "@roslin/client";
import { defineCommand, EXIT, REQUIRED } from "../command.ts";
import { describePaths } from "../render/changes.ts";

export const undo = defineCommand({
  usage: "undo <swarm>",
  describe: "Take a swarm's changes out of its folder, and keep your own",
  args: {
    swarm: REQUIRED,
    "keep-mine": {
      type: "boolean",
      describe: "Leave each file in which you have changed the same lines, and undo the rest",
    },
  },
  async run({ swarm, keepMine }, { roslin, console }) {
    const undone = await roslin.open(swarm).undo({ keepMine });
    const { written, deleted, kept, folder, saved } = undone;
    const isRefused = kept.length > 0 && !keepMine;
    const lines = [
      ...describePaths("Restored", written, folder),
      ...describePaths("Deleted", deleted, folder),
      ...(saved === null ? [] : [`What was there before is saved in ${saved}`]),
      ...describePaths(
        isRefused ? "Nothing is undone, since you have changed the same lines of" : "Left as you have them:",
        kept.map(({ path }) => path),
        folder,
      ),
      ...(isRefused ? [`To undo the rest: roslin undo ${undone.swarm} --keep-mine`] : []),
    ];
    console.result(undone, () => (lines.length > 0 ? lines : ["There is nothing to undo."]).map(sanitize));
    return isRefused ? EXIT.failed : EXIT.succeeded;
  },
});
