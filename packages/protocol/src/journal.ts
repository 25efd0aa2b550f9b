import type { CommandResult } from "./commands.ts";
import type { AssistantMessage, Message, ToolCall } from "./conversation.ts";
import type { Mail, Outcome, Pause } from "./outcome.ts";
import { Habits } from "./rut.ts";
import { oneLine } from "./text.ts";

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
  /** Who sent the mail. Null is a person. */
  from?: string | null;
  /** It is an instruction, which every compaction keeps. */
  keep?: boolean;
}

/** What a true clone takes from its superior. */
export type Heritage = Pick<JournalState, "messages" | "instructions">;

const REPORT_CHARS = 200;

export type JournalEvent =
  | { type: "claimed"; epoch: number }
  /** A round begins. `closing` answers any call that the last round left open. */
  | {
      type: "began";
      round: number;
      system: string;
      notes: string[];
      tasks: Task[];
      closing: string;
      heritage?: Heritage;
    }
  | { type: "read"; cursor: number; notes: Note[] }
  /** `low` names the limits that `notes` warn of. */
  | { type: "replied"; message: AssistantMessage; tasks: Task[]; notes: string[]; low: string[] }
  | { type: "warned"; rut: string; text: string }
  /** `messages` replace the conversation so far, and the notes that were waiting. */
  | { type: "compacted"; messages: Message[] }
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
  /** It spent time waiting for something to happen. */
  waited?: boolean;
  sentTo?: string;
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
  /** All that people and its superior have told it. */
  instructions: string[];
  /** The limits that it has been told are nearly used up. */
  low: Set<string>;
  habits: Habits;
  tasks: Task[];
  /** Results of the first task's commands so far. */
  progress: CommandResult[];
  intent: { id: string; resumes: number; atMs: number } | null;
  /** Each child, with the start of its outcome, or null while that is still to come. */
  children: Map<string, string | null>;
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
    instructions: [],
    low: new Set(),
    habits: new Habits(),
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
      if (record.heritage) {
        state.messages = [...record.heritage.messages];
        state.instructions = [...record.heritage.instructions];
      }
      record.notes.forEach(note);
      state.round = record.round;
      state.system = record.system;
      state.tasks = [...record.tasks];
      state.lastOutcome = state.outcome;
      state.outcome = null;
      state.failedChecks = 0;
      state.habits = new Habits();
      state.progress = [];
      state.intent = null;
      break;
    case "read":
      state.cursor = record.cursor;
      for (const each of record.notes) takeNote(state, each);
      break;
    case "replied":
      state.messages.push(...pendingMessages(state), record.message);
      state.notes = [];
      state.steps += 1;
      state.tasks = [...record.tasks];
      record.notes.forEach(note);
      for (const limit of record.low) state.low.add(limit);
      state.habits.replied(record.message);
      if (state.tasks.length === 0) state.habits.closeTurn();
      break;
    case "warned":
      state.habits.warned.add(record.rut);
      note(record.text);
      break;
    case "compacted":
      state.messages = [...record.messages];
      state.notes = [];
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
      // Only a person can bring it back from a pause, and that is a fresh start.
      if (record.departure.type === "paused") state.habits = new Habits();
      break;
  }
}

function takeNote(state: JournalState, note: Note): void {
  state.notes.push(note);
  if (note.keep) state.instructions.push(note.text);
  if (note.from === null) state.habits = new Habits();
  if (note.kind === "outcome" && note.from) state.children.set(note.from, oneLine(note.text, REPORT_CHARS));
}

function completeTask(state: JournalState, result: TaskResult): void {
  const task = state.tasks.shift();
  if (result.tookNotes) state.notes = [];
  if (task?.type === "call") state.messages.push({ role: "tool", callId: task.call.id, text: result.text ?? "" });
  else if (result.text !== null) state.notes.push({ text: result.text, kind: "remark" });
  if (task?.type === "setup") state.isSetUp = true;
  if (result.next) state.tasks.unshift(result.next);
  if (result.child !== undefined) state.children.set(result.child, null);
  if (result.failedCheck) state.failedChecks += 1;
  state.habits.answered(result.text ?? "");
  if (result.sentTo !== undefined) state.habits.messaged(result.sentTo);
  if (result.waited) state.habits.waited();
  if (state.tasks.length === 0) state.habits.closeTurn();
  state.progress = [];
  state.intent = null;
}
