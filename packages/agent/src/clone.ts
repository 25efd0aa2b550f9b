import {
  type AgentCalls,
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
  type Setback,
  type TaskResult,
  type Turn,
  toChangedFiles,
  unsuccessful,
} from "@roslin/protocol";
import type { JournalState } from "@roslin/state";
import type { PromptRenderer } from "./prompt-renderer.ts";
import type { SwarmLink } from "./swarm-link.ts";
import type { AgentServices, WorkerServices } from "./worker-services.ts";

export interface ModelFacts {
  /** How many tokens a request may hold. */
  room: number;
  /** The model has no native tool calling. Such models are the easiest to distract, so they are offered less. */
  lacksToolCalling: boolean;
}

export interface Model extends ModelFacts {
  /** The next turn of the conversation. */
  turn(request: ModelRequest, turn: Turn): Promise<ModelResult | CancelledReply | RunningLow>;
  /** A request outside the conversation, such as for a summary. */
  aside(request: ModelRequest): Promise<ModelResult>;
}

/** What decides a clone's next step: Roslin's own requests to a model, or another maker's agent. */
export interface Driver {
  /** Called when the clone has no task left, and has read its mail. */
  step(clone: Clone, model: Model): Promise<JournalEvent>;
  /** How long the clone keeps its process while it waits for mail, if that is longer than usual. */
  parkAfterMs?(state: JournalState): number | null;
}

/** A clone and its dependencies. The loop does no I/O except through these. */
export interface Clone {
  assignment: Assignment;
  driver: Driver;
  prompts: PromptRenderer;
  /** An event changes the state at once, and is stored before any later effect begins. */
  journal: { state: JournalState; append(event: JournalEvent): void };
  mailbox: {
    /** All the letters past `cursor` that are stored. If there are none, it waits up to `waitMs` for one. */
    after(cursor: number, waitMs: number): Promise<Letter[]>;
    /** The letters past `cursor` that have already been delivered. This costs no request. */
    known(cursor: number): Letter[];
    /**
     * Calls `onMail` once, for mail past `cursor` that `matters`. Mail that does not is tested again at `againAtMs`.
     * Returns a function that stops watching.
     */
    watch(
      cursor: number,
      matters: (mail: Mail) => boolean,
      onMail: (mail: Mail) => void,
      againAtMs?: number,
    ): () => void;
  };
  /** Null when no model is configured. */
  model: Model | null;
  /** Another clone's state, as it was after `count` records. */
  journalOf(name: string, count: number): Promise<JournalState>;
  sandbox: SandboxCaller;
  worker: Caller<WorkerServices & AgentServices>;
  swarm: Caller<SwarmLink>;
  log(entry: LogEntry): void;
  now(): number;
}

export type SandboxCaller = <Method extends Exclude<keyof RunnerCalls, "leave" | keyof AgentCalls>>(
  method: Method,
  request: Omit<Parameters<RunnerCalls[Method]>[0], keyof CloneRef | "sandbox">,
) => Promise<Exclude<ReturnType<RunnerCalls[Method]>, Pending>>;

/**
 * Records that an effect is about to happen, unless an earlier incarnation did. Either way, the id is the same. `what`
 * is the effect as the runner logs it, by which it is recognised if a power cut has lost the earlier record.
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

/** Tells the user, in the clone's log. The model does not see it. */
export function warn(clone: Clone, msg: string): void {
  clone.log({ type: "notice", level: "warn", msg });
}

/** Ends a call that cannot be made. The user sees the reason too. */
export function refuse(clone: Clone, text: string): JournalEvent {
  warn(clone, text);
  return done(text);
}

export function leave({ assignment, journal }: Clone, departure: ExitReason): JournalEvent {
  return { type: "left", epoch: assignment.epoch, round: assignment.round, cursor: journal.state.cursor, departure };
}

/** Unless a merge has shown which files changed, only those of the file tools are known. */
export function end(clone: Clone, outcome: Outcome): JournalEvent {
  const { written } = clone.journal.state;
  const files = outcome.files ?? (written.size > 0 ? toChangedFiles([...written]) : undefined);
  return leave(clone, { type: "ended", outcome: { ...outcome, files } });
}

/**
 * Pauses the clone. An optional clone fails instead, so that it does not block the others, unless a limit is the cause.
 */
export function pauseClone(clone: Clone, pause: Pause): JournalEvent {
  if (clone.assignment.spec.optional && !pause.limit) return end(clone, unsuccessful("failed", pause.reason));
  return leave(clone, { type: "paused", pause });
}

/** Leaves because a model cannot answer. */
export function leaveFor(clone: Clone, setback: Setback): JournalEvent {
  if (setback.type === "paused") return pauseClone(clone, setback.pause);
  return setback.type === "outage" ? leave(clone, setback) : end(clone, unsuccessful("failed", setback.reason));
}

/** Returns `chars`, or fewer if the model's context is so small that one result would fill it. */
export function fitToModel({ model }: Clone, chars: number): number {
  return Math.min(chars, Math.max(1000, Math.floor(model?.room ?? Infinity)));
}

/** A cap is multiplied by one for each `ROOM_STEP` tokens of the model's room, up to `MAX_SCALE`. */
const ROOM_STEP = 32_000;
const MAX_SCALE = 4;

/**
 * The cap on one result, where `chars` suits a modest context. It grows in whole steps, so that a page stays the same
 * when the estimate of the room is corrected.
 */
export function scaleToModel(clone: Clone, chars: number): number {
  const steps = hasSmallModel(clone) ? 1 : Math.floor((clone.model?.room ?? 0) / ROOM_STEP);
  return fitToModel(clone, chars * Math.min(Math.max(steps, 1), MAX_SCALE));
}

/** The full prompt would take too much of a context that holds fewer tokens than this. */
const SMALL_ROOM = 16_000;

/** A small model gets the short prompt, and only the simplest arguments of each tool. */
export function hasSmallModel({ model }: Clone): boolean {
  return model === null || model.lacksToolCalling || model.room < SMALL_ROOM;
}
