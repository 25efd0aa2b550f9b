import {
  type Assignment,
  type Caller,
  type CancelledReply,
  type CloneRef,
  describeEffect,
  type ExitReason,
  type FileChange,
  type JournalEvent,
  type Letter,
  type LogEntry,
  type Mail,
  type ModelRequest,
  type ModelResult,
  type Outcome,
  type Pause,
  type Pending,
  type RunnerCalls,
  type RunningLow,
  type TaskResult,
  type Turn,
  unsuccessful,
} from "@roslin/protocol";
import type { JournalState } from "@roslin/state";
import type { Equipment } from "./equipment.ts";
import type { PromptRenderer } from "./prompt-renderer.ts";
import type { SwarmLink } from "./swarm-link.ts";

export interface ModelFacts {
  /** How many tokens a request may hold. */
  room: number;
  /** It has no tool calling, which marks the models that are easiest to distract. */
  isSimple: boolean;
}

interface Asking {
  /** The next turn of the conversation. */
  turn(request: ModelRequest, turn: Turn): Promise<ModelResult | CancelledReply | RunningLow>;
  /** A request that is no turn of the conversation. */
  aside(request: ModelRequest): Promise<ModelResult>;
}

/** A clone and its ways of touching the world. Nothing in this package does I/O except through these. */
export interface Clone {
  assignment: Assignment;
  prompts: PromptRenderer;
  /** An event changes the state at once, and is stored before any later effect begins. */
  journal: { state: JournalState; append(event: JournalEvent): void };
  mailbox: {
    /** All the letters past `cursor` that are stored. If there are none, it waits up to `waitMs` for one. */
    after(cursor: number, waitMs: number): Promise<Letter[]>;
    /** Those that have been announced, which costs no request. */
    known(cursor: number): Letter[];
    /** Calls `onMail` once, for mail past `cursor` that `matters`, which is asked again at `againAtMs`. Returns how to stop. */
    watch(
      cursor: number,
      matters: (mail: Mail) => boolean,
      onMail: (mail: Mail) => void,
      againAtMs?: number,
    ): () => void;
  };
  /** Null when no model is configured. */
  model: (ModelFacts & Asking) | null;
  /** Another clone's state, as it was after `count` records. */
  journalOf(name: string, count: number): Promise<JournalState>;
  sandbox: SandboxCaller;
  equipment: Caller<Equipment>;
  swarm: Caller<SwarmLink>;
  log(entry: LogEntry): void;
  now(): number;
}

export type SandboxCaller = <Method extends Exclude<keyof RunnerCalls, "leave">>(
  method: Method,
  request: Omit<Parameters<RunnerCalls[Method]>[0], keyof CloneRef | "sandbox">,
) => Promise<Exclude<ReturnType<RunnerCalls[Method]>, Pending>>;

/**
 * Records that an effect is about to happen, unless an earlier life did. Either way, the id is the same. `what` is how
 * the runner logs the effect, by which it is known again if a power cut has taken the earlier record.
 */
export function intend(
  clone: Clone,
  command: string | null = null,
  what: string | FileChange | null = command,
): NonNullable<JournalState["intent"]> {
  const { journal, assignment } = clone;
  while (journal.state.intent === null) {
    const id =
      what === null ? undefined : journal.state.unrecorded.find((each) => each.what === describeEffect(what))?.id;
    journal.append({ type: "intended", command, resumes: assignment.resumes, id });
  }
  return journal.state.intent;
}

export function done(text: string | null, result: TaskResult = { kind: "plain" }): JournalEvent {
  return { type: "done", text, ...result };
}

export function leave({ assignment, journal }: Clone, departure: ExitReason): JournalEvent {
  return { type: "left", epoch: assignment.epoch, round: assignment.round, cursor: journal.state.cursor, departure };
}

export function end(clone: Clone, outcome: Outcome): JournalEvent {
  return leave(clone, { type: "ended", outcome });
}

/** Pauses the clone. But a swarm can do without an optional one, so only a limit lets that hold the others up. */
export function halt(clone: Clone, pause: Pause): JournalEvent {
  if (clone.assignment.spec.optional && !pause.limit) return end(clone, unsuccessful("failed", pause.reason));
  return leave(clone, { type: "paused", pause });
}

/** `chars`, or fewer for a model with so small a window that one result would fill it. */
export function fitted({ model }: Clone, chars: number): number {
  return Math.min(chars, Math.max(1000, Math.floor(model?.room ?? Infinity)));
}
