import type {
  Assignment,
  CancelledReply,
  JournalRecord,
  Letter,
  LogEntry,
  ModelRequest,
  ModelResult,
  Prompts,
  RunningLow,
  Turn,
} from "@roslin/protocol";
import type { ModelFacts, SandboxCaller } from "../clone.ts";
import type { Equipment } from "../equipment.ts";
import type { SwarmLink } from "../swarm-link.ts";
import type { RequestChange } from "./request-change.ts";

/**
 * What a clone asks of its worker, which is its only way to the world. No call has any effect until the records that
 * came before it are stored, except that a turn is reserved meanwhile. So a clone need not wait for an `append`.
 */
export interface WorkerLink extends Equipment, SwarmLink {
  /** The next records of a clone's journal, or none at its end. `anew` goes back to its start. */
  read(request: { clone: string; anew: boolean }): JournalRecord[];
  /** False if its journal has records that it has not read. */
  claim(record: JournalRecord): boolean;
  append(records: JournalRecord[]): null;
  /** Answers when the clone has been given all its mail, and either there is some past `cursor` or `waitMs` is over. */
  collect(request: { cursor: number; waitMs: number }): null;
  sleep(ms: number): null;
  sandbox(call: { method: Parameters<SandboxCaller>[0]; request: object }): unknown;
  turn(request: { change: RequestChange; turn: Turn }): ModelResult | CancelledReply | RunningLow;
  aside(request: ModelRequest): ModelResult;
  log(entry: LogEntry): null;
  /** It can reach nobody. Answers when it may exit, to be started again. */
  giveUp(why: string): null;
}

export interface Greeting {
  assignment: Assignment;
  prompts: Prompts;
  model: ModelFacts | null;
}

export interface CloneLink {
  /** Until this, the process is a spare, and nobody's. */
  begin(greeting: Greeting): null;
  /** Its letters, in order from the first. */
  mail(letters: Letter[]): null;
  /** It is to leave before its next step. */
  evict(request: null): null;
}

/** The exit code of a clone that has been evicted, or that could reach nobody. Neither counts as a crash. */
export const MOVE_ON = 75;
