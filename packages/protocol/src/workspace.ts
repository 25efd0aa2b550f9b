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
  /** The branch that gets the results. It may hold the placeholders of `BRANCH_PLACEHOLDER`. */
  branch?: string;
  /** The command that every merged tree of the top-level clones has to pass. */
  check?: string;
  /** What the clones are told of the user's repository: its branch, and a list of its uncommitted paths, at the start. */
  checkout?: { branch: string | null; uncommitted: string };
  /** The repository that the copies come from. */
  repository?: SourceRepository;
  /** The user's ignored folders of installed dependencies, which copies on their machine see. */
  dependencies?: string[];
  /** The hash of a blob that holds the instructions and skills of the folders above it in its repository. */
  guidance?: string;
}

/** The user's repository, as it was when the workspace was sent. */
export interface SourceRepository {
  /** What was checked out. Each is null if there was none. */
  commit: string | null;
  branch: string | null;
  /** The workspace's path in it, with a slash at its end unless it is empty. */
  prefix: string;
  /** The commits at which its history is cut. */
  shallow: string[];
  /** The user's git settings that hold in a copy. */
  settings: [key: string, value: string][];
}

export const BRANCH_PLACEHOLDER = /\$\{\{\s*(clone|item(?:\.[^{}]*?)?)\s*\}\}/g;

/** Whether each top-level clone gets a branch of its own, and is merged with no other. */
export function isBranchPerClone({ branch }: Workspace): boolean {
  return branch !== undefined && branch.search(BRANCH_PLACEHOLDER) >= 0;
}

/** The change from one snapshot to another. */
export interface Span {
  before: Snapshot;
  after: Snapshot;
}

export interface Commit extends Span {
  message: string;
}

/** The first of the files that a clone has changed, and how many there are. */
export interface ChangedFiles {
  paths: string[];
  count: number;
}

export function toChangedFiles(paths: string[]): ChangedFiles {
  return { paths: paths.slice(0, 200), count: paths.length };
}

/** How one file has changed. A file that is not text has no counts of lines. */
export interface FileStat {
  path: string;
  how: "added" | "changed" | "deleted";
  added: number | null;
  removed: number | null;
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
