import {
  type AskResult,
  type Brief,
  type Budget,
  type Caller,
  type CloneRef,
  type CutShort,
  type Departure,
  type Inquiry,
  type JournalEvent,
  type JournalState,
  type Letter,
  type LogEntry,
  type Mail,
  type ModelRequest,
  type Outcome,
  type Pause,
  type Pending,
  type RunnerCalls,
  type SendResult,
  type Snapshot,
  type SpawnRequest,
  type SpawnResult,
  type TaskResult,
  type Thought,
  type Turn,
  unsuccessful,
} from "@roslin/protocol";
import type { Equipment } from "./equipment.ts";
import type { Voice } from "./voice.ts";

export interface ModelFacts {
  /** How many tokens a request may hold. */
  room: number;
  /** It has no tool calling, which marks the models that are easiest to distract. */
  isSimple: boolean;
}

interface Asking {
  /** The next turn of the conversation. It is given up when `cut` aborts. */
  turn(request: ModelRequest, turn: Turn, cut: AbortSignal): Promise<Thought | CutShort>;
  /** A request that is no turn of the conversation. */
  aside(request: ModelRequest): Promise<Thought>;
}

/** A clone and its ways of touching the world. Nothing in this package does I/O except through these. */
export interface Clone {
  brief: Brief;
  voice: Voice;
  journal: { state: JournalState; append(event: JournalEvent): Promise<void> };
  mailbox: {
    /** The letters past `cursor`. If there are none, it waits up to `waitMs` for one. */
    after(cursor: number, waitMs: number): Promise<Letter[]>;
    /** The mail past `cursor` that is known of. It costs no request unless some has been announced. */
    known(cursor: number): Promise<Mail[]>;
    /** Waits for mail past `cursor` that `matters`, which is asked again as time passes. Null if `signal` aborts first. */
    watch(cursor: number, matters: (mail: Mail) => boolean, signal: AbortSignal): Promise<Mail | null>;
  };
  /** Null when no model is configured. */
  model: (ModelFacts & Asking) | null;
  budget(): Promise<Budget>;
  /** Another clone's state, as it was after `count` records. */
  journalOf(name: string, count: number): Promise<JournalState>;
  sandbox: SandboxCaller;
  equipment: Caller<Equipment>;
  spawn(id: string, child: SpawnRequest): Promise<SpawnResult>;
  send(id: string, to: string, text: string, seen: number): Promise<SendResult>;
  ask(inquiry: Inquiry): Promise<AskResult>;
  /** The clones that are waiting for its answer. */
  askers(): Promise<string[]>;
  /** Its place among the clones that merge into the same files. */
  line: {
    /** Null until it is first. Then it has the last merge, and no other clone will land before it leaves. */
    join(): Promise<{ head: Snapshot | null } | null>;
    leave(): Promise<null>;
    land(onto: Snapshot | null, snapshot: Snapshot): Promise<boolean>;
  };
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

/** Pauses the clone. But a swarm can do without an optional one, so only a limit lets that hold the others up. */
export function halt(clone: Clone, pause: Pause): JournalEvent {
  if (clone.brief.spec.optional && !pause.limit) return end(clone, unsuccessful("failed", pause.reason));
  return leave(clone, { type: "paused", pause });
}

/** `chars`, or fewer for a model with so small a window that one result would fill it. */
export function fitted({ model }: Clone, chars: number): number {
  return Math.min(chars, Math.max(1000, Math.floor(model?.room ?? Infinity)));
}
