/** The id of a state of a workspace, which any machine can fetch. It is a git commit, with its history. */
export type Snapshot = string;

/** The snapshot that all others descend from. */
export const NO_FILES: Snapshot = "empty";

export const WORKSPACE_MODES = ["shared", "isolated"] as const;

export interface Workspace {
  /** The user's folder. A goal that came over the API has none. */
  path: string | null;
  /** The machine that holds `path`. */
  machine: string | null;
  /** Files that no sandbox may read, even when they lie in the workspace. */
  hidden: string[];
  /** Files and folders in it that Roslin obeys outside a sandbox, such as the goal file. No clone may change them. */
  readOnly?: string[];
  mode: (typeof WORKSPACE_MODES)[number];
  /** The files as they were sent, for the clones to work on copies of. Null if they work in `path` itself. */
  origin: Snapshot | null;
  /** What the user's git ignores by rules that lie outside the folder, and so did not travel with it. */
  excludes?: string[];
}

/** Whether the clones share one copy of the workspace, on a runner's machine. */
export function isHosted({ mode, origin }: Workspace): boolean {
  return mode === "shared" && origin !== null;
}

/** A merge that left conflict markers in `paths`. */
export interface Conflict {
  paths: string[];
  /** The clone's own work, if it was merging that into its superior's. Null if it was merging others' into its copy. */
  own: Snapshot | null;
  merged: Snapshot;
}

/** `theirs` is a folder of the sandbox that holds the other side's versions of the conflicts. */
export interface Merge {
  own: Snapshot;
  merged: Snapshot;
  conflicts: string[];
  theirs: string | null;
}

/** Why a copy could not be saved, worded for whoever can fix it. */
export interface Unsaved {
  unsaved: string;
}
