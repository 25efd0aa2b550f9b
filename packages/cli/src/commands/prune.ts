import { plural, sanitize } from "@roslin/client";
import { defineCommand, textOption } from "../command.ts";

export const prune = defineCommand({
  usage: "prune",
  describe: "Remove the swarms that ended some time ago, except results that were not pulled",
  args: {
    "older-than": { ...textOption("How long ago, such as 7d"), demandOption: true },
    "dry-run": { type: "boolean", describe: "Only say what would be removed" },
  },
  async run({ olderThan = "", dryRun }, { roslin, console }) {
    const pruned = await roslin.prune({ olderThan, dryRun });
    const { removed, kept } = pruned;
    console.result(pruned, () => [
      `${dryRun ? "Would remove" : "Removed"} ${plural(removed.length, "swarm")}${removed.length > 0 ? ":" : "."}`,
      ...removed.map((swarm) => `  ${swarm}`),
      ...kept.map(({ swarm, reason }) => sanitize(`Kept ${swarm}: ${reason.replace(/\.$/, "")}.`)),
    ]);
  },
});
