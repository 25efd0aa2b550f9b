import type {
  Brief,
  CloneRef,
  Departure,
  JournalEvent,
  JournalState,
  Letter,
  LogEntry,
  ModelRequest,
  Outcome,
  Pending,
  RunnerCalls,
  SendResult,
  SpawnRequest,
  SpawnResult,
  TaskResult,
  Thought,
} from "@roslin/protocol";
import type { Voice } from "./voice.ts";

/** A clone and its ways of touching the world. Nothing in this package does I/O except through these. */
export interface Clone {
  brief: Brief;
  voice: Voice;
  journal: { state: JournalState; append(event: JournalEvent): Promise<void> };
  mailbox: {
    /** The letters past `cursor`. If there are none, it waits up to `waitMs` for one. */
    after(cursor: number, waitMs: number): Promise<Letter[]>;
  };
  /** Null when no model is configured. `step` is null for a request that is no turn of the conversation. */
  model: ((request: ModelRequest, step: number | null) => Promise<Thought>) | null;
  sandbox: SandboxCaller;
  spawn(id: string, child: SpawnRequest): Promise<SpawnResult>;
  send(id: string, to: string, text: string): Promise<SendResult>;
  log(entry: LogEntry): void;
  now(): number;
}

export type SandboxCaller = <Method extends Exclude<keyof RunnerCalls, "leave">>(
  method: Method,
  request: Omit<Parameters<RunnerCalls[Method]>[0], keyof CloneRef | "sandbox">,
) => Promise<Exclude<ReturnType<RunnerCalls[Method]>, Pending>>;

/** Records that an effect is about to happen, unless an earlier life did. Either way, the id is the same. */
export async function intend(
  clone: Clone,
  command: string | null = null,
): Promise<NonNullable<JournalState["intent"]>> {
  const { journal, brief } = clone;
  while (journal.state.intent === null) await journal.append({ type: "intended", command, resumes: brief.resumes });
  return journal.state.intent;
}

export function done(text: string | null, more: Omit<TaskResult, "text"> = {}): JournalEvent {
  return { type: "done", text, ...more };
}

export function leave({ brief, journal }: Clone, departure: Departure): JournalEvent {
  return { type: "left", epoch: brief.epoch, round: brief.round, cursor: journal.state.cursor, departure };
}

export function end(clone: Clone, outcome: Outcome): JournalEvent {
  return leave(clone, { type: "ended", outcome });
}
