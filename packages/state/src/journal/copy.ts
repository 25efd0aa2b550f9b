import type { CommandResult, Commit, Conflict, Merge, Snapshot } from "@roslin/protocol";

/** What a clone knows of its isolated workspace. */
export interface CopyState {
  /** The id of the copy that the clone last worked in. */
  id: string | null;
  /** The last checkpoint, or the result of the last merge into the copy. */
  snapshot: Snapshot | null;
  /** This incarnation has opened the copy and brought it up to `snapshot`. */
  isCurrent: boolean;
  /** Other clones' work that is still to be merged into the copy. */
  inbound: Snapshot[];
  conflict: Conflict | null;
  /** Why the last checkpoint failed. */
  unsaved: string | null;
  /** The checkpoint that last passed the clone's own check. */
  checked: Snapshot | null;
  /** How each check did on each merged tree, by `trialKey`: its failure, or null if it passed. */
  trials: Map<string, CommandResult | null>;
  /** The commits of the children whose work it has been sent. */
  commits: Commit[];
}

export function trialKey(tree: string, check: string): string {
  return `${tree} ${check}`;
}

export function noCopy(): CopyState {
  return {
    id: null,
    snapshot: null,
    isCurrent: false,
    inbound: [],
    conflict: null,
    unsaved: null,
    checked: null,
    trials: new Map(),
    commits: [],
  };
}

/** An earlier conflict may still be unresolved, so its paths are kept beside the new ones. */
export function applyMerge(copy: CopyState, { merged, conflicts }: Merge, own: Snapshot | null): void {
  copy.snapshot = merged;
  copy.isCurrent = false;
  if (conflicts.length === 0) return;
  const paths = [...new Set([...(copy.conflict?.paths ?? []), ...conflicts])];
  copy.conflict = { paths, own, merged };
}
