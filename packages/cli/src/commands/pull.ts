import { sanitize } from "@roslin/client";
import { defineCommand, EXIT, TARGET, textOption } from "../command.ts";
import { branchRows, describeKept, describePaths, outputRows } from "../render/changes.ts";
import { table } from "../render/table.ts";

export const pull = defineCommand({
  usage: "pull <target>",
  describe: "Bring a swarm's results, or one clone's files, into a folder or onto a branch",
  args: {
    target: TARGET,
    to: textOption("Default: the swarm's workspace"),
    branch: textOption("Make them commits on this new branch, and change no file"),
    "keep-mine": { type: "boolean", describe: "Keep your version of each file that conflicts, and apply the rest" },
  },
  async run({ target, to, branch, keepMine }, { roslin, console }) {
    const pulled = await roslin.open(target).pull({ to, branch, keepMine });
    const { written, deleted, kept, folder } = pulled;
    console.result(pulled, (colors) => {
      const lines = [
        ...describePaths("Wrote", written, folder),
        ...describePaths("Deleted", deleted, folder),
        ...table([...branchRows(pulled.branches, folder, roslin.context.cwd, colors), ...outputRows(pulled, colors)]),
        ...describeKept({ ...pulled, unapplied: kept }, `roslin pull ${target}`, keepMine ?? false, colors),
      ];
      return lines.length > 0
        ? lines
        : [sanitize(branch === undefined ? `${folder} is up to date.` : "There is no change to commit.")];
    });
    return kept.length > 0 && !keepMine ? EXIT.failed : EXIT.succeeded;
  },
});
