import type { Outage, Verdict } from "./admission.ts";
import type { Allowance, Drawn } from "./allowance.ts";
import type { Item } from "./items.ts";
import type { Limits } from "./limits.ts";
import type { Mail } from "./mail.ts";
import type { Candidate, Judgement, RaceEntry } from "./merge-queue.ts";
import type { Effort, ModelProfile } from "./models.ts";
import type { Outcome, Pause } from "./outcome.ts";
import type { Permission } from "./permissions.ts";
import type { Question, Reply } from "./question.ts";
import type { CloneSpec, SwarmSpec } from "./spec.ts";
import type { Spending } from "./spending.ts";
import type { SwarmSummary } from "./views.ts";
import type { Snapshot } from "./workspace.ts";

export interface SwarmPause extends Pause {
  /** `idle`: nothing could go on, so new mail lifts the pause. `lost`: its swarm host or its caller went away. */
  cause: "asked" | "limit" | "model" | "idle" | "lost";
  /** The swarm is idle because its sample is done. */
  isSample?: boolean;
  /** The swarm only waits for an answer or a message, and its command has left. */
  isStall?: boolean;
  /** The swarm is lost only in that it got new work after its host had left. The sender is usually about to resume it. */
  hasNewWork?: boolean;
}

/** Why a clone's process is gone while the clone is not finished. */
export type Release =
  | { type: "parked"; cursor: number; wakeAtMs: number | null }
  | { type: "paused"; pause: Pause }
  | { type: "outage"; outages: Outage[] }
  | { type: "crashed"; restartAtMs: number }
  /** `command` is the one that it was in the middle of. */
  | { type: "halted"; command: string | null };

/** `idle`: stopped unless a job runs. `hibernated`: stopped, with its system saved. `kept`: runs on after the clone. */
export type SandboxState = "none" | "open" | "idle" | "hibernated" | "kept";

export type LedgerEvent =
  /**
   * `swarmHost` names the only worker and runner that may run a local swarm. Null leaves it to the pool. `notifyNeeds` is
   * what some worker has to accept, to send its notifications.
   */
  | {
      type: "created";
      key: string;
      name: string;
      spec: SwarmSpec;
      swarmHost: string | null;
      caller?: string;
      notifyNeeds?: Permission[];
    }
  | { type: "claimed"; epoch: number }
  /** The records before this were made in another home. A clone that came without its swarm brings its `standing`, and a fork the `secrets` in its calls. */
  | { type: "imported"; local: boolean; standing?: CloneProgress; secrets?: Record<string, string> }
  | { type: "paused"; id?: string; pause: SwarmPause }
  /** A user has paused these clones, and no others. */
  | { type: "held"; id?: string; clones: string[] }
  /**
   * Nothing can go on until a user answers or sends a message. It lasts until the next record that could change that.
   */
  | { type: "stalled" }
  /** Nothing can go on until a machine takes one of its clones. */
  | { type: "starved"; reason: string }
  /** The supervisor was frozen for this long before this record, which does not count as work. */
  | { type: "slept"; ms: number }
  /** The clone tries its model again: as a `probe` of an endpoint that is out, or because that is back. */
  | { type: "retried"; clone: string; why: "probe" | "recovery" }
  | { type: "queued"; clones: string[]; reason: string }
  /**
   * `id` is that of a user's request, which also frees the paused clones: all, or those from `clone` down. Without an
   * id, the cause of the pause has gone by itself.
   */
  | {
      type: "resumed";
      id?: string;
      swarmHost: string | null;
      caller?: string;
      clone?: string;
      debug?: boolean;
      effort?: Effort;
      /** The new size of the sample. Null lets all items run. */
      sample?: number | null;
      notifyNeeds?: Permission[];
    }
  /** In `limited` and `switched`, a null `clone` means the whole swarm. */
  | { type: "limited"; clone: string | null; limits: Partial<Limits> }
  | { type: "switched"; clone: string | null; model: ModelProfile }
  | { type: "spawned"; id: string; parent: string; spec: CloneSpec }
  /** A user has added a top-level clone. */
  | { type: "enlisted"; id: string; spec: CloneSpec }
  /** The goal has changed. `swarm` is what a goal file now says of the swarm as a whole. */
  | {
      type: "revised";
      clones: Amendment[];
      swarm?: Pick<SwarmSpec, "models" | "limits" | "hasDefaultBudget" | "vars" | "defaults" | "origin" | "groups">;
      /** The members of the file's lists, in the file's order. */
      order?: string[];
    }
  /** A lister has read its group's list, which replaces any earlier one. */
  | { type: "listed"; id: string; group: string; items: Item[]; leftOut: number }
  | { type: "placed"; clone: string; epoch: number; worker: string; runner: string; machine: string }
  | { type: "started"; clone: string; pid: number }
  /** `release` is null when the clone's outcome says all there is to say. */
  | { type: "released"; clone: string; release: Release | null }
  | { type: "sandboxed"; clone: string; state: SandboxState }
  /** The clone has connected to these hosts for the first time, from its sandbox or with `browse`. */
  | { type: "reached"; clone: string; hosts: string[] }
  | ({ type: "entered" } & RaceEntry)
  | ({ type: "judged" } & Judgement)
  | { type: "lined_up" | "stepped_aside"; clone: string }
  | { type: "offered"; clone: string; candidate: Candidate }
  | { type: "landed"; clone: string; snapshot: Snapshot }
  /** The workspace's check was tried on the files that the clones start from. */
  | { type: "base_checked"; failure: string | null }
  | ({ type: "rebased" } & Rebase)
  | { type: "saved"; snapshot: Snapshot; number: number }
  | { type: "posted"; id: string; to: string[]; mail: Mail }
  /** A request with the clone's mail up to `cursor` has reached its model. */
  | { type: "heard"; clone: string; cursor: number }
  | ({ type: "asked"; id: string; clone: string } & AskedQuestion)
  | { type: "answered"; id: string; clone: string; reply: Reply }
  | {
      type: "reserved";
      id: string;
      clone: string;
      worker: string;
      gate: string;
      most: Spending;
      uncached?: number;
      allowance?: Allowance;
    }
  | ({ type: "drawn" } & Drawn)
  /** `step` is the turn that the request completed, or null if it completed none. `secrets` are those in its calls. */
  | {
      type: "settled";
      reservation: string;
      spent: Spending;
      step: number | null;
      verdict?: Verdict;
      secrets?: Record<string, string>;
    }
  | { type: "ended"; clone: string; round: number; cursor: number; outcome: Outcome }
  | { type: "reopened"; clone: string; why: Reopening }
  /** Releases the sandboxes that `keep` holds for these clones. */
  | { type: "dropped"; id: string; clones: string[] }
  /**
   * Nothing runs, and nothing is left to do. When this is the last record, a starting supervisor reads no other, unless
   * `watched` says that the swarm depends on a node staying alive.
   */
  | { type: "rested"; summary: SwarmSummary; watched: boolean };

/** The user's folder has been sent again. `merged` is that `base` with the swarm's results so far. */
export interface Rebase {
  base: Snapshot;
  merged: Snapshot;
  /** The commit that the user now has checked out. */
  commit: string | null;
  dependencies: string[];
}

/** A new or changed clone. With `isNewWork`, it drops what it was doing and begins another round. */
export interface Amendment {
  spec: CloneSpec;
  isNewWork: boolean;
}

/** A question as a clone asks it. */
export interface AskedQuestion {
  /** The clone's own id for the question, which comes back with the answer. */
  ticket: string;
  question: Question;
  /** How much mail the model had seen when it chose this, or null if it was not the model's choice. */
  seen: number | null;
}

export type Reopening = "mail" | "retry";

export type LedgerRecord = LedgerEvent & { atMs: number };

export interface OpenQuestion extends AskedQuestion {
  /** Its number within the swarm, from 1. */
  number: number;
  /** Its number in the mailbox of the clone that was asked, or 0. */
  letter: number;
}

/** The part of a clone's ledger state that its journal depends on. A clone that is exported alone takes it along. */
export interface CloneProgress {
  round: number;
  reopening: Reopening | null;
  /** How often its goal has been changed. */
  revision: number;
  /** How often a user has resumed it. */
  resumes: number;
  /** The last round in which it was placed. */
  begun: number;
  /** How often it has been placed. */
  epoch: number;
  mail: Mail[];
  /** How much of `mail` it had read when it last parked or ended. */
  cursor: number;
  /** How much of `mail` is known to have reached its model. It is updated only for a user's messages. */
  heard: number;
  question: OpenQuestion | null;
  steps: number;
  /** Steps that no longer count against its limit: those of a chat's earlier turns. */
  stepsForgiven: number;
  spent: Spending;
  outcome: Outcome | null;
}
