import { type ConfinedSwarm, listNames, RoslinError } from "@roslin/client";
import * as z from "zod";
import { defineTool, targetArg } from "../tool.ts";

const MAX_NAMES = 50;

export const pull = defineTool({
  name: "pull",
  description:
    "Bring the changes of a swarm that worked in copies into its workspace, or onto its branch. Read its `diff` first.",
  input: () =>
    z.strictObject({
      target: targetArg(),
      branch: z.string().optional().describe("Make them commits on this new branch, and change no file"),
      keep_mine: z
        .boolean()
        .optional()
        .describe("Keep the folder's version of each file that conflicts, and apply the rest"),
    }),
  effect: "works",
  async run({ target, branch, keep_mine: keepMine }, { open, background }) {
    const swarm = await open(target);
    return background.run(swarm.name, pullInto(swarm, branch, keepMine));
  },
});

async function pullInto(swarm: ConfinedSwarm, branch: string | undefined, keepMine: boolean | undefined) {
  const { folder, written, deleted, kept, branches } = await swarm.pull({ branch, keepMine });
  const list = (names: string[]) => listNames(names, MAX_NAMES) || undefined;
  const conflicts = list(kept.map(({ path }) => path));
  if (conflicts && !keepMine) {
    const fix = "Set keep_mine to apply the rest, or name a branch.";
    throw new RoslinError(
      "conflict",
      `Nothing was applied, because these conflict or are protected: ${conflicts}. ${fix}`,
    );
  }
  const names = branches.map(({ name }) => name);
  return {
    swarm: swarm.name,
    folder,
    written: list(written),
    deleted: list(deleted),
    kept: conflicts,
    branches: list(names),
  };
}
