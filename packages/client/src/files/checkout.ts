import { join } from "node:path";
import { listNames, oneLine } from "@roslin/base";
import type { Workspace } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import { findRepository, headOf, toText, uncommittedPaths } from "@roslin/workspace";

const MAX_PATHS = 30;

/** Undefined if the workspace is in no repository. The clones of a branch start from HEAD, with nothing uncommitted. */
export async function describeCheckout({ path, hidden, branch }: Workspace, env: Env): Promise<Workspace["checkout"]> {
  const repository = path === null ? null : await findRepository(path, env);
  if (path === null || !repository) return undefined;
  // A repository whose index git cannot read can still be worked in.
  const [head, changed] = await Promise.all([
    headOf(repository),
    branch ? [] : uncommittedPaths(repository).catch(() => []),
  ]);
  const paths = changed.map(toText).filter((each) => each !== "" && !hidden.includes(join(path, each)));
  return {
    branch: head.branch,
    uncommitted: listNames(
      paths.map((each) => oneLine(each, 200)),
      MAX_PATHS,
    ),
  };
}
