import { listNames, RoslinError } from "@roslin/base";
import { BRANCH_PLACEHOLDER, type CloneSpec, type SwarmSpec } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import { branchesOf, findRepository, headOf, isBranchName, isSha1, requireIdentity } from "@roslin/workspace";

const ITEM_CHARS = 60;

/** A clone's branch. An item is any text, so only its letters and digits are kept. The racers of a race share one. */
export function branchNameFor(
  pattern: string,
  { name, race, item }: Pick<CloneSpec, "name" | "race" | "item">,
): string {
  const clone = race ?? name;
  const words = [...(item ?? "").replace(/[^\p{L}\p{N}_]+/gu, "-")].slice(0, ITEM_CHARS).join("").replace(/^-|-$/g, "");
  return pattern.replace(BRANCH_PLACEHOLDER, (_, what) => (what === "item" && words) || clone);
}

/** The existing branch that keeps `name` from being made. Git cannot have both `fix` and `fix/a`. */
export function blockerOf(name: string, existing: Iterable<string>): string | undefined {
  return [...existing].find((other) => `${other}/`.startsWith(`${name}/`) || name.startsWith(`${other}/`));
}

/** Throws unless the swarm's results can become its branches, so that no work is paid for in vain. */
export async function requireBranchable({ workspace: { path, branch }, clones }: SwarmSpec, env: Env): Promise<void> {
  if (branch === undefined || path === null) return;
  const refuse = (message: string) => new RoslinError("bad_input", message);
  const repository = await findRepository(path, env);
  if (!repository)
    throw refuse(
      `A branch needs a git repository, and none tracks ${path}. Name your repository with --workspace, as in: --workspace .`,
    );
  const names = [...new Set(clones.map((clone) => branchNameFor(branch, clone)))];
  const [{ commit }, existing, isValid] = await Promise.all([
    headOf(repository),
    branchesOf(repository),
    isBranchName(repository, names[0] ?? branch),
    requireIdentity(repository),
  ]);
  if (!isValid) throw refuse(`Git does not allow a branch named "${names[0]}". Choose another name.`);
  if (commit === null) throw refuse(`${repository.top} has no commit for a branch to start from. Make one first.`);
  if (!isSha1(commit))
    throw refuse(`${repository.top} uses SHA-256, and Roslin makes branches only with SHA-1. Leave out the branch.`);
  const taken = [...new Set(names.flatMap((name) => blockerOf(name, existing.keys()) ?? []))];
  if (taken.length > 0)
    throw new RoslinError(
      "conflict",
      `The branch ${listNames(taken, 5)} exists, and Roslin never overwrites one. Choose another name, or delete it.`,
    );
}
