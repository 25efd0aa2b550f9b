import { listNames, RoslinError } from "@roslin/base";
import {
  BRANCH_PLACEHOLDER,
  type CloneSpec,
  isBranchPerClone,
  itemOf,
  memberName,
  type SwarmSpec,
  valueOfExpression,
} from "@roslin/protocol";
import type { Env } from "@roslin/system";
import { branchesOf, findRepository, headOf, isBranchName, isSha1, requireIdentity } from "@roslin/workspace";

const ITEM_CHARS = 60;

/** A clone's branch. An item is any text, so only its letters and digits are kept. The racers of a race share one. */
export function branchNameFor(pattern: string, spec: Pick<CloneSpec, "name" | "race" | "item" | "member">): string {
  const item = itemOf(spec);
  return pattern.replace(BRANCH_PLACEHOLDER, (_, what: string) => {
    const text =
      what === "clone" || !item ? "" : what === "item" ? (item.key ?? item.text) : valueOfExpression(what, item);
    const words = [...text.replace(/[^\p{L}\p{N}_]+/gu, "-")].slice(0, ITEM_CHARS).join("").replace(/^-|-$/g, "");
    return words || memberName(spec);
  });
}

/** The existing branch that keeps `name` from being made. Git cannot have both `fix` and `fix/a`. */
export function blockerOf(name: string, existing: Iterable<string>): string | undefined {
  return [...existing].find((other) => `${other}/`.startsWith(`${name}/`) || name.startsWith(`${other}/`));
}

/** Throws unless the swarm's results can become its branches, so that no work is paid for in vain. */
export async function requireBranchable({ workspace, clones, groups = [] }: SwarmSpec, env: Env): Promise<void> {
  const { path, branch } = workspace;
  if (branch === undefined || path === null) return;
  const refuse = (message: string) => new RoslinError("bad_input", message);
  const repository = await findRepository(path, env);
  if (!repository)
    throw refuse(
      `A branch needs a git repository, and none tracks ${path}. Name your repository with --workspace, as in: --workspace .`,
    );
  const first = clones[0] ? branchNameFor(branch, clones[0]) : branch;
  const [{ commit }, existing, isValid] = await Promise.all([
    headOf(repository),
    branchesOf(repository),
    isBranchName(repository, first),
    requireIdentity(repository),
  ]);
  if (!isValid) throw refuse(`Git does not allow a branch named "${first}". Choose another name.`);
  if (commit === null) throw refuse(`${repository.top} has no commit for a branch to start from. Make one first.`);
  if (!isSha1(commit))
    throw refuse(`${repository.top} uses SHA-256, and Roslin makes branches only with SHA-1. Leave out the branch.`);
  // With `only_new`, earlier runs have made the branches of the items that will be left out.
  const recurring = groups.flatMap(({ name, onlyNew }) => (onlyNew && isBranchPerClone(workspace) ? name : []));
  const fresh = clones.filter(({ member, lists, name }) => !recurring.includes(member?.group ?? (lists ? name : "")));
  const taken = [
    ...new Set(
      [...new Set(fresh.map((clone) => branchNameFor(branch, clone)))].flatMap(
        (name) => blockerOf(name, existing.keys()) ?? [],
      ),
    ),
  ];
  if (taken.length > 0)
    throw new RoslinError(
      "conflict",
      `The branch ${listNames(taken, 5)} exists, and Roslin never overwrites one. Choose another name, or delete it.`,
    );
}
