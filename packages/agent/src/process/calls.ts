import type {
  Assignment,
  CancelledReply,
  ExitReason,
  JournalRecord,
  Letter,
  LogEntry,
  ModelRequest,
  ModelResult,
  Prompts,
  RunningLow,
  Turn,
} from "@roslin/protocol";
import type { PlainJournalState } from "@roslin/state";
import type { ModelFacts, SandboxCaller } from "../clone.ts";
import type { SwarmLink } from "../swarm-link.ts";
import type { AgentServices, WorkerServices } from "../worker-services.ts";
import type { RequestChange } from "./request-change.ts";

/**
 * The calls that a clone makes to its worker, which is its only way to reach anything. The worker holds each call back
 * until the records appended before it are stored, so a clone never has to wait for `append`. To save time, a turn's
 * cost is reserved during that wait.
 */
export interface CloneToWorker extends WorkerServices, AgentServices, SwarmLink {
  /** Folds another clone's journal: its first `count` records, or with null all. */
  read(request: { clone: string; count: number | null }): PlainJournalState;
  /** Folds the clone's own journal, for a `claim`. */
  readOwn(request: null): PlainJournalState;
  /** Appends the record that claims the journal. Returns false if the journal has records that were not read yet. */
  claim(record: JournalRecord): boolean;
  append(records: JournalRecord[]): null;
  /** Returns once all stored mail is delivered, and either some of it is past `cursor` or `waitMs` has passed. */
  waitForMail(request: { cursor: number; waitMs: number }): null;
  sleep(ms: number): null;
  sandbox(call: { method: Parameters<SandboxCaller>[0]; request: object }): unknown;
  turn(request: { change: RequestChange; turn: Turn }): ModelResult | CancelledReply | RunningLow;
  aside(request: ModelRequest): ModelResult;
  log(entry: LogEntry): null;
  /** Says why the process is about to exit. Null means that the clone was evicted. */
  exiting(reason: ExitReason | null): null;
  /** Reports that a service did not answer. Returns when the process may exit, to be started again. */
  outage(message: string): null;
}

export interface StartMessage {
  assignment: Assignment;
  prompts: Prompts;
  model: ModelFacts | null;
}

export interface WorkerToClone {
  /** Gives a spare process its clone. */
  start(message: StartMessage): null;
  /** Delivers the clone's letters, in order from the first. */
  mail(letters: Letter[]): null;
  /** Asks the clone to exit before its next step. */
  evict(request: null): null;
}

/** The exit code after an eviction or an outage. The clone is started again, and this does not count as a crash. */
export const EXIT_RESTART = 75;
