import type { ChangedFiles, Commit, Snapshot } from "./workspace.ts";

/** A clone's work, merged onto all that is ahead of it in the merge queue. It lands only if `onto` has landed. */
export type Candidate = {
  own: Snapshot;
  onto: Snapshot | null;
  merged: Snapshot;
  /** The git tree of `merged`, by which a tree that has been tested is recognised. */
  tree: string;
  /** The checks that the tree has to pass. */
  checks: string[];
  /** It brings other dependencies than the clone has installed. */
  needsSetup: boolean;
} & ({ state: "conflict" | "testing" | "failed" } | { state: "passed"; work: Work });

/** What a clone hands back besides its merged files. */
export interface Work {
  /** The message of its commit. */
  message: string;
  /** Parts of its change that have commits of their own: its children's, and those that it made itself. */
  parts: Commit[];
  /** The ignored files that it made. */
  outputs: Snapshot | null;
  files?: ChangedFiles;
}

/** The work of a racer that has passed its check, and waits for the judge. */
export interface RaceEntry {
  clone: string;
  own: Snapshot;
  /** What had landed by then, which holds the files that it started from. */
  head: Snapshot | null;
  result: string | null;
}

export interface Judgement {
  winner: string;
  reasons: string;
}

/** What a clone in the merge queue is to do next. */
export type MergeTurn =
  /** Mail will come when there is something to do. */
  | { type: "wait" }
  /** Every racer has finished, and this one is to have its model choose among those that passed. */
  | { type: "judge"; entries: RaceEntry[] }
  /** `isHead` means that nothing is ahead of it, so a conflict is its to resolve. */
  | { type: "merge"; onto: Snapshot | null; isHead: boolean }
  | { type: "test"; candidate: Candidate }
  /** Its candidate has failed, and all that was ahead of it has landed. */
  | { type: "fix"; candidate: Candidate }
  | { type: "landed"; snapshot: Snapshot; work: Work };
