import type { CommandResult } from "./commands.ts";
import type { AssistantMessage, Message, ToolCall } from "./conversation.ts";
import type { Mail, Outcome, Pause } from "./outcome.ts";

/** Something that a clone has to do before it next asks its model. */
export type Task =
  | { type: "setup" }
  | { type: "plan" }
  | { type: "call"; call: ToolCall }
  | { type: "finish"; result: string; by: "plan" | "model" };

/** Why a clone gave up its process. */
export type Departure =
  { type: "ended"; outcome: Outcome } | { type: "parked"; wakeAtMs: number | null } | { type: "paused"; pause: Pause };

/** Words for the model that it has not seen yet. A remark is the clone's own; the other kinds come from mail. */
export interface Note {
  text: string;
  kind: "remark" | Mail["type"];
}

export type JournalEvent =
  | { type: "claimed"; epoch: number }
  /** A round begins. `closing` answers any call that the last round left open. */
  | { type: "began"; round: number; system: string; notes: string[]; tasks: Task[]; closing: string }
  /** `ended` names the children whose outcomes are among the notes. */
  | { type: "read"; cursor: number; notes: Note[]; ended: string[] }
  | { type: "replied"; message: AssistantMessage; tasks: Task[]; note: string | null }
  /** Written before an effect. `resumes` is how often the swarm had been resumed by then. */
  | { type: "intended"; command: string | null; resumes: number }
  /** Drops an intent whose effect was lost, so that it is made again under a new id. */
  | { type: "abandoned" }
  /** One command of several, which succeeded. */
  | { type: "ran"; result: CommandResult }
  | ({ type: "done" } & TaskResult)
  | { type: "left"; epoch: number; round: number; cursor: number; departure: Departure };

export interface TaskResult {
  /** The answer to a call, or else a note for the model. */
  text: string | null;
  next?: Task;
  /** A child that the task put to work. */
  child?: string;
  /** `text` holds the waiting notes, so they are not shown again. */
  tookNotes?: boolean;
  failedCheck?: boolean;
}

export type JournalRecord = JournalEvent & { atMs: number };

export interface JournalState {
  /** Records so far. Ids derive from it, so they are the same after a restart or an import. */
  count: number;
  epoch: number;
  /** 0 until the first round begins. */
  round: number;
  cursor: number;
  steps: number;
  failedChecks: number;
  isSetUp: boolean;
  system: string;
  messages: Message[];
  notes: Note[];
  tasks: Task[];
  /** Results of the first task's commands so far. */
  progress: CommandResult[];
  intent: { id: string; resumes: number; atMs: number } | null;
  /** Each child, and whether its outcome is still to come. */
  children: Map<string, boolean>;
  outcome: Outcome | null;
  /** The outcome of the round before this one. */
  lastOutcome: Outcome | null;
}

export function emptyJournal(): JournalState {
  return {
    count: 0,
    epoch: 0,
    round: 0,
    cursor: 0,
    steps: 0,
    failedChecks: 0,
    isSetUp: false,
    system: "",
    messages: [],
    notes: [],
    tasks: [],
    progress: [],
    intent: null,
    children: new Map(),
    outcome: null,
    lastOutcome: null,
  };
}

/** The notes that wait for the model, as the message in which it will see them. */
export function pendingMessages(state: JournalState): Message[] {
  return state.notes.length === 0 ? [] : [{ role: "user", text: state.notes.map((note) => note.text).join("\n\n") }];
}

/** Folds one record into `state`, in place. */
export function applyToJournal(state: JournalState, record: JournalRecord): void {
  state.count += 1;
  const note = (text: string) => state.notes.push({ text, kind: "remark" });
  switch (record.type) {
    case "claimed":
      state.epoch = record.epoch;
      break;
    case "began":
      for (const task of state.tasks) {
        if (task.type === "call") state.messages.push({ role: "tool", callId: task.call.id, text: record.closing });
      }
      record.notes.forEach(note);
      state.round = record.round;
      state.system = record.system;
      state.tasks = [...record.tasks];
      state.lastOutcome = state.outcome;
      state.outcome = null;
      state.failedChecks = 0;
      state.progress = [];
      state.intent = null;
      break;
    case "read":
      state.cursor = record.cursor;
      state.notes.push(...record.notes);
      for (const child of record.ended) state.children.set(child, false);
      break;
    case "replied":
      state.messages.push(...pendingMessages(state), record.message);
      state.notes = [];
      state.steps += 1;
      state.tasks = [...record.tasks];
      if (record.note !== null) note(record.note);
      break;
    case "intended":
      state.intent = { id: String(state.count), resumes: record.resumes, atMs: record.atMs };
      break;
    case "abandoned":
      state.intent = null;
      break;
    case "ran":
      state.progress.push(record.result);
      state.intent = null;
      break;
    case "done":
      completeTask(state, record);
      break;
    case "left":
      if (record.departure.type === "ended") state.outcome = record.departure.outcome;
      break;
  }
}

function completeTask(state: JournalState, result: TaskResult): void {
  const task = state.tasks.shift();
  if (result.tookNotes) state.notes = [];
  if (task?.type === "call") state.messages.push({ role: "tool", callId: task.call.id, text: result.text ?? "" });
  else if (result.text !== null) state.notes.push({ text: result.text, kind: "remark" });
  if (task?.type === "setup") state.isSetUp = true;
  if (result.next) state.tasks.unshift(result.next);
  if (result.child !== undefined) state.children.set(result.child, true);
  if (result.failedCheck) state.failedChecks += 1;
  state.progress = [];
  state.intent = null;
}
