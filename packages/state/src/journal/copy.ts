import type { Conflict, Merge, Snapshot } from "@roslin/protocol";

/** What a clone knows of its isolated workspace. */
export interface CopyState {
  /** Of the copy that it last worked in. */
  id: string | null;
  /** Its last checkpoint, or a merge that it has taken. */
  snapshot: Snapshot | null;
  /** In this life, the copy has been found and brought up to `snapshot`. */
  isCurrent: boolean;
  /** Merges by other clones that it has still to take. */
  inbound: Snapshot[];
  conflict: Conflict | null;
  /** Why its last checkpoint failed. */
  unsaved: string | null;
}

export function noCopy(): CopyState {
  return { id: null, snapshot: null, isCurrent: false, inbound: [], conflict: null, unsaved: null };
}

/** An earlier conflict may still be unresolved, and then its paths stay. */
export function takeMerge(copy: CopyState, { merged, conflicts }: Merge, own: Snapshot | null): void {
  copy.snapshot = merged;
  copy.isCurrent = false;
  if (conflicts.length === 0) return;
  const paths = [...new Set([...(copy.conflict?.paths ?? []), ...conflicts])];
  copy.conflict = { paths, own, merged };
}
