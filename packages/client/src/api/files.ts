import type { FileStat } from "@roslin/protocol";

/** What has become of a swarm's files on this machine. */
export interface Delivered extends Pick<Pulled, "branches" | "outputs"> {
  unapplied: Pulled["kept"];
  /** What it has made or changed in the workspace on this machine. */
  files: string[];
  /** Its changes to files that git does not ignore. Null if they could not be recorded. */
  changes: FileStat[] | null;
  /** The `workspace.check` that those changes have passed, if there is one. */
  passed: string | null;
  /** Why its results have not been pulled, if there are any. */
  withheld: string | null;
}

export interface PullOptions {
  /** The folder, or with `branch` the repository. Default: the swarm's workspace. */
  to?: string;
  /** Make commits on this new branch, and change no file. */
  branch?: string;
  /** Keep your version of each file that conflicts, and apply the rest. By default a conflict lets nothing be applied. */
  keepMine?: boolean;
}

export interface Pulled {
  swarm: string;
  folder: string;
  written: string[];
  deleted: string[];
  /** The changes that could not be applied. `beside` is the whole path of the swarm's version, unless it is a deletion. */
  kept: { path: string; beside: string | null }[];
  branches: Branch[];
  /** The folder of the ignored files that were not put in yours, if there are any. */
  outputs: string | null;
}

export interface Branch {
  name: string;
  commit: string;
  /** Your commit that it starts from. */
  base: string;
  commits: number;
  /** The remote that it would be pushed to. */
  remote: string | null;
}

export interface UndoOptions extends Pick<PullOptions, "keepMine"> {
  /** Undo only the last turn, run or merge that changed a file. */
  last?: boolean;
}

export interface Undone extends Omit<Pulled, "branches" | "outputs"> {
  /** The folder that holds each file that was replaced or deleted, if any was. */
  saved: string | null;
}
