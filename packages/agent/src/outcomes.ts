import { isBranchPerClone, type Outcome } from "@roslin/protocol";
import type { Clone } from "./clone.ts";

// What a clone receives when another has ended: a report, and in an isolated workspace its files.

export async function describeOutcome(clone: Clone, name: string, outcome: Outcome): Promise<string> {
  await receiveOutputs(clone, name, outcome);
  const report = clone.prompts.render("mail#outcome", { name, ...outcome });
  const unmerged = await describeUnmerged(clone, name, outcome);
  return unmerged ? `${report}\n${unmerged}` : report;
}

/** Writes out the files of a clone that has failed in an isolated workspace, and says where they are. */
export async function describeUnmerged(
  clone: Clone,
  name: string,
  { status, snapshot }: Outcome,
): Promise<string | null> {
  const isUnmerged = status === "failed" && snapshot && clone.journal.state.copy.isCurrent;
  const { path } = isUnmerged ? await clone.sandbox("exportChanges", { id: name, snapshot }) : { path: null };
  return path && clone.prompts.render("workspace#unmerged", { path });
}

/** Puts the ignored files that another clone made into this one's copy. It is safe to repeat. */
export async function receiveOutputs(clone: Clone, name: string, outcome: Outcome): Promise<void> {
  if (outcome.outputs && isMergedFor(clone, outcome) && clone.journal.state.copy.isCurrent)
    await clone.sandbox("addOutputs", { id: name, snapshot: outcome.outputs });
}

/**
 * Whether another clone's work is merged into this one's copy. With a branch for each clone, that holds only for its
 * children's work, which alone comes with commits, and for earlier work on its own item.
 */
export function isMergedFor({ assignment: { spec, sandbox } }: Clone, { status, commits }: Outcome): boolean {
  const isOnSameBranch = !isBranchPerClone(sandbox.workspace) || spec.lists || spec.member?.stage;
  return status === "succeeded" && (commits !== undefined || Boolean(isOnSameBranch));
}
