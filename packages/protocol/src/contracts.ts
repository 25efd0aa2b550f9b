import type { Admission, Budget, GateSettings, Quote, Verdict } from "./admission.ts";
import type { Drawn } from "./allowance.ts";
import type { Bookmark } from "./bookmark.ts";
import type { Item } from "./items.ts";
import type { AskedQuestion, LedgerRecord, Rebase, Reopening } from "./ledger.ts";
import type { Limits } from "./limits.ts";
import type { Report } from "./lists.ts";
import type { CloneEntry } from "./logs.ts";
import type { Mail } from "./mail.ts";
import type { Project } from "./memory.ts";
import type { Candidate, Judgement, MergeTurn, RaceEntry } from "./merge-queue.ts";
import type { Effort, ModelProfile } from "./models.ts";
import type { NodeView } from "./nodes.ts";
import type { Subscription } from "./notifications.ts";
import type { Outcome } from "./outcome.ts";
import type { Reply } from "./question.ts";
import type { Pending } from "./rpc.ts";
import type { SandboxSpec } from "./sandbox.ts";
import type { ScheduleCalls } from "./schedules.ts";
import type { CloneSpec, Personality, Submission } from "./spec.ts";
import type { Spending } from "./spending.ts";
import type { ExtensionCall, ExtensionResult } from "./tools.ts";
import type { SwarmSummary } from "./views.ts";
import type { Snapshot, Workspace } from "./workspace.ts";

/** One incarnation of a clone: one process of it. Whoever knows of a higher epoch refuses it. */
export interface CloneRef {
  key: string;
  clone: string;
  epoch: number;
}

/** Identifies a clone among those of every swarm. */
export function cloneId({ key, clone }: Omit<CloneRef, "epoch">): string {
  return `${key}/${clone}`;
}

/** All that a clone needs to know besides its journal. */
export interface Assignment extends CloneRef {
  swarm: string;
  round: number;
  reopening: Reopening | null;
  revision: number;
  resumes: number;
  spec: CloneSpec;
  project?: Project;
  superior: string | null;
  /** Outcomes of the clones that it starts after. */
  predecessors: Report[];
  model: ModelProfile | null;
  /** Names of the profiles that it may give to a child. */
  models: string[];
  maySpawn: boolean;
  /** The swarm has no other clone, and this one cannot spawn any. */
  isAlone: boolean;
  debug: boolean;
  /** A dollar limit applies, so the model must have a price. */
  priced: boolean;
  /** What the clone has used so far. */
  used: { steps: number; spent: Spending };
  /** Overrides the effort of its models. */
  effort?: Effort;
  limits: Pick<Limits, "attempts" | "repeats" | "checkTimeMs" | "commandTimeMs" | "toolTimeMs">;
  /** The node that serves its `tools.functions`. */
  caller: string | null;
  runner: string;
  /** The machine of that runner. */
  machine: string;
  /** The latest merge into its superior's files, or for a top-level clone into the swarm's. */
  head: Snapshot | null;
  /** The workspace has a check, and nobody has tried it on the base yet. */
  checksBase: boolean;
  sandbox: SandboxConfig;
}

export interface SandboxConfig {
  spec: SandboxSpec;
  workspace: Workspace;
  env: Record<string, string>;
  /** The variables of its item. Unlike `env`, they hold no secrets, and can change while the sandbox runs. */
  itemEnv: Record<string, string>;
  protect: string[];
  /** The hashes of its bundles of skills. */
  skills?: string[];
  /** The command of its agent, which the runner lends the sandbox if this machine has it. */
  agent?: string;
  /** Its copy has to be a plain folder, and no overlay. */
  needsPlainCopy: boolean;
}

/** A swarm as a user names it, and perhaps one clone of it. */
export interface Target {
  swarm: string;
  clone?: string;
}

export interface SpawnRequest {
  name: string;
  goal: string;
  role?: string;
  personality?: Personality;
  attributes?: string[];
  check?: string;
  model?: string;
  inherits?: number;
  base?: Snapshot;
  /** Asks for one child for each of these, or none at all. */
  items?: Item[];
}

export type SpawnResult =
  | { type: "spawned" }
  /** `room` is how many more clones the limits allow. */
  | { type: "refused"; why: "name_taken" | "clones" | "too_long" | "depth" | "unknown_model"; room: number };

export type SendResult =
  /** `reopened` means that the receiver had ended and will report another outcome. */
  { type: "sent"; reopened: boolean } | Undeliverable;

/** `number` is null if the question was closed as soon as it was asked. */
export type AskResult = { type: "asked"; number: number | null } | Undeliverable;

/** `circular`: the receiver is itself waiting for an answer from the sender. */
export interface Undeliverable {
  type: "refused";
  why: "unknown" | "ended" | "self" | "not_begun" | "circular";
  names: string[];
}

/** The supervisor's answer to a call that gives a swarm something to do. */
export interface Receipt {
  swarm: string;
  /** The swarm is local and has work, but no swarm host. */
  needsHost: boolean;
  /** If it is paused, the command that lets it go on. */
  resume: string | null;
}

/** `woke` means that it was started to act on what it was given. `resume` is the command for one that stays paused. */
export interface Delivery {
  swarm: string;
  woke: boolean;
  resume: string | null;
}

/** A changed goal: a whole file, or new words for one clone. */
export type Revision = ({ type: "file" } & Submission) | { type: "words"; goal: string; check: string | null };

export interface ResumeChanges {
  /** Give failed, skipped and stopped clones another round. */
  failed?: boolean;
  limits?: Partial<Limits>;
  /** For the target clone and those below it, or else for every clone that has no model of its own. */
  model?: ModelProfile;
  debug?: boolean;
  effort?: Effort;
  revision?: Revision;
  sample?: number;
  /** Replaces its targets. */
  notify?: Subscription;
  /** It is dropped unless the swarm's results are still `onto`. */
  rebase?: Rebase & { onto: Snapshot };
}

export interface ReservationRequest extends CloneRef, Quote {
  id: string;
  worker: string;
  /** 0 for a request that is no turn of the conversation. */
  step: number;
  gate: GateSettings;
  /** How long it has waited already, which keeps its place in the queue. */
  waitedMs: number;
  /** Set if the clone could use an allowance: how far its journal has come. */
  journal?: Bookmark;
}

/** The nodes that a command offers for a swarm: its swarm host, and the program that serves its functions. */
export interface OfferedNodes {
  swarmHost?: string;
  caller?: string;
}

/** What users and their programs ask of the supervisor. */
export interface UserCalls {
  run(request: { id: string; name?: string; submission: Submission; notify?: Subscription } & OfferedNodes): {
    swarm: string;
    key: string;
  };
  /** Makes a swarm from a ledger whose first record lacks only its name. Its journals and blobs are stored already. */
  adopt(request: { id: string; name?: string; records: LedgerRecord[] }): { swarm: string; key: string };
  list(request: null): SwarmSummary[];
  /** Each swarm's key by its name, and that of each schedule's stored goal by a name that no swarm can have. */
  keys(request: null): Record<string, string>;
  nodes(request: null): NodeView[];
  find(request: Target): { swarm: string; key: string; clone: string | null };
  tell(request: Target & { id: string; text: string; now?: boolean }): Receipt & { clones: string[] };
  /** Cancels the turn of a chat's lead. */
  cancelTurn(request: { id: string; swarm: string }): null;
  /** Has a chat's lead summarise its conversation, or with `clear` forget it. */
  compact(request: { id: string; swarm: string; clear: boolean }): null;
  /** With `question`, it is refused unless that is the one that is open. */
  reply(
    request: Target & { id: string; question?: number; reply: Reply },
  ): Receipt & { clone: string; question: number };
  addClone(request: {
    id: string;
    swarm: string;
    clone: Omit<SpawnRequest, "inherits" | "base" | "items">;
  }): Receipt & { clone: string };
  pause(request: Target & { id: string; reason: string }): { swarm: string; clones: string[] };
  /** Pauses a swarm if it is stalled, so that its command can exit. An answer lifts that pause. */
  pauseIfStalled(request: { swarm: string }): null;
  /** Offers a swarm host to a swarm that needs one. Unlike `resume`, it lifts no pause that a user or a limit made. */
  wake(request: { swarm: string; swarmHost: string }): { swarmHost: string | null };
  /** The answer names the swarm's host, which is not the offered one if another came first. */
  resume(request: Target & ResumeChanges & { id: string } & OfferedNodes): {
    swarm: string;
    swarmHost: string | null;
  };
  stop(request: Target & { id: string }): { swarm: string; clones: string[] };
  remove(request: { swarm: string }): { swarm: string; key: string };
}

/** What clones, workers and runners ask of the supervisor. */
export interface SwarmCalls {
  spawn(request: CloneRef & { id: string; child: SpawnRequest }): SpawnResult;
  /** Records the list that a lister has read, once for each of its rounds. Returns the lister's outcome. */
  listed(request: CloneRef & { list: { items: Item[] } | { faults: string } }): Outcome;
  /** The message answers the receiver's open question, if that lies within the mail that the sender has `seen`. */
  send(request: CloneRef & { id: string; to: string; text: string; seen: number }): SendResult;
  /** The answer comes as mail. */
  ask(request: CloneRef & { id: string } & AskedQuestion): AskResult;
  /** The clones that are waiting for an answer from this one. */
  askers(request: CloneRef): string[];
  heard(request: CloneRef & { cursor: number }): null;
  reserve(request: ReservationRequest): Admission;
  settle(
    request: CloneRef & {
      reservation: string;
      spent: Spending;
      step: number | null;
      verdict?: Verdict;
      secrets?: Record<string, string>;
      /** What is left to tell of an allowance. */
      drawn?: Drawn;
    },
  ): Budget;
  /** News of any of a worker's allowances. It is answered once all of it is stored. */
  drawn(news: ({ key: string } & Drawn)[]): null;
  budget(request: CloneRef): Budget;
  /** Pauses the whole swarm, for a fault that every clone would meet. True for the first to report it. */
  suspend(request: CloneRef & { reason: string }): boolean;
  /** `crash` says how the process ended, unless it was halted. */
  exited(request: CloneRef & { crash: string | null }): null;
  jobEnded(request: { key: string; clone: string; id: string; mail: Extract<Mail, { type: "job" }> }): null;
  reached(request: { key: string; clone: string; hosts: string[] }): null;
}

/** What clones and runners ask of the supervisor about a workspace that is a copy. */
export interface MergeCalls {
  /** Joins the queue of those that merge into the same files, unless it is there. `own` is the clone's work. */
  joinMergeQueue(request: CloneRef & { own: Snapshot; result?: string | null }): MergeTurn;
  /** It is dropped if the race no longer has just these `entries`. */
  judged(request: CloneRef & Judgement & { entries: RaceEntry[] }): null;
  /** Replaces the clone's candidate. */
  offerMerge(request: CloneRef & { candidate: Candidate }): MergeTurn;
  leaveMergeQueue(request: CloneRef): null;
  baseChecked(request: CloneRef & { failure: string | null }): null;
  /** Records a snapshot of a hosted workspace. A higher `number` is a later one. */
  saved(request: { key: string; snapshot: Snapshot; number: number }): null;
}

export type SupervisorCalls = UserCalls & ScheduleCalls & SwarmCalls & MergeCalls;

export interface WorkerCalls {
  start(assignment: Assignment): { pid: number };
  halt(request: CloneRef): null;
  /** Makes the clone exit before its next step. It answers when that has happened, or after a timeout. */
  evict(request: CloneRef): null;
  /** Deletes the log files of a swarm that has been removed. */
  forget(request: { swarm: string }): null;
  /**
   * Takes the clones that the ledgers have as running there, each with the number of letters that it has been sent.
   * Returns those that the worker has neither a process nor an unacknowledged exit of.
   */
  rollCall(expected: (CloneRef & { letters: number })[]): CloneRef[];
  /** Has the clone give back an allowance. */
  recall(request: Omit<CloneRef, "epoch"> & { reservation: string }): null;
  log(request: { swarm: string; entries: CloneEntry[] }): null;
}

/** What a worker asks of the program whose functions are a clone's tools. */
export interface CallerCalls {
  /** `workspace` is a folder of `machine`. */
  call(request: {
    swarm: string;
    clone: string;
    vars: Record<string, string>;
    workspace: string | null;
    machine: string;
    call: ExtensionCall;
  }): ExtensionResult | Pending;
}
