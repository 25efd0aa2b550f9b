import { oneLine } from "@roslin/base";
import type {
  Answer,
  CommandResult,
  Effect,
  JournalRecord,
  Message,
  Note,
  Outcome,
  Task,
  TaskResult,
} from "@roslin/protocol";
import { toolMessage, userMessage } from "@roslin/protocol";
import { type CopyState, noCopy, takeMerge } from "./copy.ts";
import { LoopDetector } from "./loop-detector.ts";

const REPORT_CHARS = 200;

export interface JournalState {
  /** Records so far. Ids derive from it, so they are the same after a restart or an import. */
  count: number;
  epoch: number;
  /** 0 until the first round begins. */
  round: number;
  revision: number;
  cursor: number;
  /** Where the cursor stood at the model's last reply. */
  seen: number;
  steps: number;
  failedChecks: number;
  /** The step at which it was last reminded to call `finish`, in this round. */
  remindedAt: number | null;
  /** The highest id of an effect that it knows of. */
  lastEffect: number;
  /** Effects whose records a power cut has taken, and that the model has still to hear of. `isUndone` if their copy has gone too. */
  unrecorded: (Effect & { isUndone?: boolean })[];
  /** The `setup` that it has completed. */
  setUp: string[];
  /** Whose mail it needs before it next asks its model. */
  listensTo: "anyone" | "person" | null;
  /** Some clone has asked it something, and may still be waiting. */
  wasAsked: boolean;
  system: string;
  messages: Message[];
  notes: Note[];
  /** All that people and its superior have told it. */
  instructions: string[];
  /** The limits that it has been told are nearly used up. */
  low: Set<string>;
  /** The commands and changes that have worked towards its present goal. Null if that was met before it began. */
  deeds: string[] | null;
  /** What each of a user's tools has saved, by its name. */
  toolStates: Map<string, unknown>;
  loops: LoopDetector;
  tasks: Task[];
  /** Results of the first task's commands so far. */
  progress: CommandResult[];
  intent: { id: string; resumes: number; atMs: number } | null;
  /** What the first task has asked, about the command or call that it has come to. */
  question: { ticket: string; answer: Answer | null } | null;
  /** How far a task had come when it had to make way for the `setup` of a new copy. */
  suspended: Pick<JournalState, "progress" | "intent" | "question"> | null;
  copy: CopyState;
  /** It was imported, and has not run here yet. */
  isNewHere: boolean;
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
    revision: 0,
    cursor: 0,
    seen: 0,
    steps: 0,
    failedChecks: 0,
    remindedAt: null,
    lastEffect: 0,
    unrecorded: [],
    setUp: [],
    listensTo: null,
    wasAsked: false,
    system: "",
    messages: [],
    notes: [],
    instructions: [],
    low: new Set(),
    deeds: [],
    toolStates: new Map(),
    loops: new LoopDetector(),
    tasks: [],
    progress: [],
    intent: null,
    question: null,
    suspended: null,
    copy: noCopy(),
    isNewHere: false,
    children: new Map(),
    outcome: null,
    lastOutcome: null,
  };
}

/** The notes that wait for the model, as the message in which it will see them. */
export function pendingMessages(state: JournalState): Message[] {
  return state.notes.length === 0 ? [] : [userMessage(state.notes.map((note) => note.text).join("\n\n"))];
}

/** Folds one record into `state`, in place. */
export function applyToJournal(state: JournalState, record: JournalRecord): void {
  state.count += 1;
  const note = (text: string) => state.notes.push({ text, kind: "remark" });
  switch (record.type) {
    case "claimed":
      state.epoch = record.epoch;
      state.copy.isCurrent = false;
      break;
    case "imported":
      state.isNewHere = true;
      break;
    case "moved":
      moveIn(state, record.setup);
      if (record.note) note(record.note);
      break;
    case "arrived":
      if (record.copy !== state.copy.id) moveIn(state, record.setup);
      if (record.copy !== state.copy.id && state.copy.id !== null)
        state.unrecorded = state.unrecorded.map((effect) => ({ ...effect, isUndone: true }));
      if (record.snapshot !== state.copy.snapshot) state.copy.conflict = null;
      Object.assign(state.copy, { id: record.copy, snapshot: record.snapshot, isCurrent: true });
      if (record.note) note(record.note);
      break;
    case "saved":
      Object.assign(state.copy, { snapshot: record.snapshot, unsaved: null });
      break;
    case "unsaved":
      state.copy.unsaved = record.why;
      note(record.note);
      break;
    case "merged":
      state.copy.inbound = [];
      takeMerge(state.copy, record.merge, null);
      if (record.note) note(record.note);
      break;
    case "began":
      dropTasks(state, record.closing);
      if (record.heritage) {
        state.messages = [...record.heritage.messages];
        state.instructions = [...record.heritage.instructions];
      }
      record.notes.forEach(note);
      for (const name of record.settled ?? []) state.children.delete(name);
      state.round = record.round;
      if (state.revision !== record.revision) state.deeds = [];
      state.revision = record.revision;
      state.listensTo = record.listens ? "anyone" : null;
      state.system = record.system;
      state.tasks = [...record.tasks];
      state.lastOutcome = state.outcome;
      state.outcome = null;
      state.failedChecks = 0;
      state.remindedAt = null;
      state.loops = new LoopDetector();
      state.progress = [];
      state.copy.inbound.push(...(record.inbound ?? []));
      closeEffect(state);
      break;
    case "read":
      state.cursor = record.cursor;
      for (const each of record.notes) takeNote(state, each);
      if (state.question && record.answer) state.question.answer = record.answer;
      break;
    case "replied":
      state.messages.push(...pendingMessages(state), record.message);
      state.notes = [];
      state.seen = state.cursor;
      state.steps += 1;
      state.tasks = [...record.tasks];
      record.notes.forEach(note);
      state.loops.replied(record.message);
      if (state.tasks.length === 0) state.loops.closeTurn();
      break;
    case "ran_low":
      for (const limit of record.limits) state.low.add(limit);
      note(record.text);
      break;
    case "warned":
      state.loops.warned.add(record.rut);
      note(record.text);
      break;
    case "compacted":
      state.messages = [...record.messages];
      state.notes = [];
      break;
    case "asked":
      state.question = { ticket: String(state.count), answer: null };
      // A clone has one open question, so this one has put an end to that, which will be asked again.
      if (state.suspended?.question?.answer === null) state.suspended.question = null;
      break;
    case "intended":
      state.intent = { id: record.id ?? String(state.count), resumes: record.resumes, atMs: record.atMs };
      state.lastEffect = state.count;
      state.unrecorded = state.unrecorded.filter(({ id }) => id !== record.id);
      break;
    case "fell_behind":
      // No later intent may be given one of their ids, or the runner would answer it with the result of another.
      state.count = record.effects.reduce((most, { id }) => Math.max(most, Number(id)), state.count);
      state.lastEffect = state.count;
      state.unrecorded = state.unrecorded.concat(record.effects.filter(({ what }) => what !== null));
      break;
    case "caught_up":
      state.unrecorded = [];
      note(record.note);
      break;
    case "abandoned":
      state.intent = null;
      break;
    case "ran":
      state.progress.push(record.result);
      if (record.child !== undefined) state.children.set(record.child, null);
      if (record.deed) state.deeds?.push(record.deed);
      closeEffect(state);
      break;
    case "done":
      completeTask(state, record);
      break;
    case "left":
      if (record.departure.type === "ended") state.outcome = record.departure.outcome;
      if (state.outcome?.status === "succeeded") state.copy.conflict = null;
      if (state.outcome) state.unrecorded = [];
      // Only a person can bring it back from a pause, and that is a fresh start.
      if (record.departure.type === "paused") state.loops = new LoopDetector();
      break;
  }
}

function takeNote(state: JournalState, note: Note): void {
  state.notes.push(note);
  if (note.snapshot) state.copy.inbound.push(note.snapshot);
  if (note.keep) state.instructions.push(note.text);
  if (note.from === null) state.loops = new LoopDetector();
  if (note.kind === "question") state.wasAsked = true;
  if (note.kind === "hush") state.listensTo = "person";
  else if (note.from === null || (state.listensTo === "anyone" && note.kind !== "remark")) state.listensTo = null;
  if (note.kind === "outcome" && note.from) state.children.set(note.from, oneLine(note.text, REPORT_CHARS));
}

function completeTask(state: JournalState, result: TaskResult): void {
  const task = state.tasks.shift();
  if (result.tookNotes) state.notes = [];
  if (task?.type === "call") state.messages.push(toolMessage(task.call.id, result.text ?? ""));
  else if (result.text !== null) state.notes.push({ text: result.text, kind: "remark" });
  if (result.instead !== undefined) dropTasks(state, result.instead);
  if (result.deed) state.deeds?.push(result.deed);
  if (result.passedEarly) state.deeds = null;
  if (result.toolState) state.toolStates.set(result.toolState.name, result.toolState.state);
  if (result.setUp) state.setUp = result.setUp;
  if (result.merge) takeMerge(state.copy, result.merge, result.merge.own);
  if (result.listens) state.listensTo ??= "anyone";
  if (result.next) state.tasks.unshift(result.next);
  if (result.child !== undefined) state.children.set(result.child, null);
  if (result.failedCheck) state.failedChecks += 1;
  if (result.reminded) state.remindedAt = state.steps;
  state.loops.answered(result.text ?? "");
  if (result.sentTo !== undefined) state.loops.messaged(result.sentTo);
  if (result.waited) state.loops.waited();
  if (state.tasks.length === 0) state.loops.closeTurn();
  if (result.instruction !== undefined) {
    state.instructions.push(result.instruction);
    state.loops = new LoopDetector();
  }
  state.progress = [];
  closeEffect(state);
  if (state.suspended) Object.assign(state, state.suspended, { suspended: null });
}

/** A new copy has had no `setup`, so that comes before whatever was under way, and starts again if it was that. */
function moveIn(state: JournalState, hasSetup: boolean): void {
  state.setUp = [];
  state.isNewHere = false;
  if (!hasSetup || state.round === 0) return;
  const { progress, intent, question } = state;
  if (state.tasks[0]?.type !== "setup") {
    state.suspended = { progress, intent, question };
    state.tasks.unshift({ type: "setup" });
  }
  state.progress = [];
  closeEffect(state);
}

/** Every call needs a result, so one that will not be made is answered with `text`. */
function dropTasks(state: JournalState, text: string): void {
  state.suspended = null;
  for (const task of state.tasks.splice(0)) {
    if (task.type === "call") state.messages.push(toolMessage(task.call.id, text));
  }
}

function closeEffect(state: JournalState): void {
  state.intent = null;
  state.question = null;
}
