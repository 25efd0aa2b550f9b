import { oneLine } from "@roslin/base";
import {
  CACHE_LIFETIME_MS,
  type JournalRecord,
  type Message,
  type Note,
  type TaskResult,
  textOf,
  toolMessage,
  userMessage,
} from "@roslin/protocol";
import { applyMerge } from "./copy.ts";
import { LoopDetector } from "./loop-detector.ts";
import type { JournalState } from "./state.ts";

const REPORT_CHARS = 200;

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
      state.isImported = true;
      break;
    case "forked":
      state.isForked = true;
      state.copy.commits.unshift(...record.commits);
      state.low.clear();
      closeEffect(state);
      break;
    case "sandbox_replaced":
      enterNewSandbox(state, record.setup);
      if (record.note) note(record.note);
      break;
    case "copy_opened":
      if (record.copy !== state.copy.id) enterNewSandbox(state, record.setup);
      if (record.copy !== state.copy.id && state.copy.id !== null)
        state.unrecorded = state.unrecorded.map((effect) => ({ ...effect, isUndone: true }));
      if (record.snapshot !== state.copy.snapshot) state.copy.conflict = null;
      Object.assign(state.copy, { id: record.copy, snapshot: record.snapshot, isCurrent: true });
      if (record.note) note(record.note);
      break;
    case "saved":
      Object.assign(state.copy, { snapshot: record.snapshot, unsaved: null });
      if (record.note) note(record.note);
      break;
    case "tested":
      state.copy.trials.set(record.key, record.failure);
      closeEffect(state);
      break;
    case "unsaved":
      state.copy.unsaved = record.why;
      note(record.note);
      break;
    case "merged":
      state.copy.inbound = [];
      applyMerge(state.copy, record.merge, null);
      if (record.note) note(record.note);
      break;
    case "began":
      dropTasks(state, record.skipText);
      if (record.forkedHistory) {
        state.messages = [...record.forkedHistory.messages];
        state.instructions = [...record.forkedHistory.instructions];
        state.guides = new Map(record.forkedHistory.guides);
        forgetLostGuides(state);
      }
      record.notes.forEach(note);
      for (const name of record.endedChildren ?? []) state.children.delete(name);
      state.round = record.round;
      // A changed goal may name another agent.
      if (state.revision !== record.revision) [state.actions, state.agent.session] = [[], null];
      state.agent.request = null;
      state.revision = record.revision;
      state.awaitsMailFrom = record.awaitsMail ? "anyone" : null;
      state.system = record.system;
      state.sharedLength = record.sharedLength;
      state.tasks = [...record.tasks];
      state.lastOutcome = state.outcome;
      state.outcome = null;
      state.failedChecks = 0;
      state.remindedAt = null;
      state.loops = new LoopDetector();
      state.progress = [];
      state.copy.trials.clear();
      state.copy.inbound.push(...(record.inbound ?? []));
      closeEffect(state);
      break;
    case "read":
      state.cursor = record.cursor;
      for (const each of record.notes) applyNote(state, each);
      if (state.question && record.answer) state.question.answer = record.answer;
      state.compaction = record.compaction ?? state.compaction;
      if (record.compaction === "clear") [state.notes, state.instructions] = [[], []];
      break;
    case "replied":
      state.hasIdled ||= isIdleGap(record.atMs - (state.repliedAtMs ?? record.atMs));
      state.repliedAtMs = record.atMs;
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
      state.loops.warned.add(record.loop);
      note(record.text);
      break;
    case "compacted":
      state.messages = [...record.messages];
      state.notes = [];
      if (state.compaction === "summary") state.compaction = null;
      forgetLostGuides(state);
      break;
    case "cleared":
      state.messages = [];
      state.compaction = null;
      forgetLostGuides(state);
      break;
    case "agent_opened":
      state.agent.session = record.session;
      break;
    case "agent_began":
      state.agent.unfinished.push({ id: record.id, what: record.what });
      break;
    case "agent_asked":
      state.agent.request = record.request;
      break;
    case "asked":
      state.question = { ticket: String(state.count), answer: null };
      // A clone has only one open question. This one replaces the suspended task's, which will be asked again.
      if (state.suspended?.question?.answer === null) state.suspended.question = null;
      break;
    case "intended":
      state.intent = { id: record.id ?? String(state.count), resumes: record.resumes, atMs: record.atMs };
      state.lastEffect = state.count;
      state.unrecorded = state.unrecorded.filter(({ id }) => id !== record.id);
      break;
    case "effects_found":
      // No later intent may be given one of their ids, or the runner would answer it with the result of another.
      state.count = record.effects.reduce((most, { id }) => Math.max(most, Number(id)), state.count);
      state.lastEffect = state.count;
      state.unrecorded = state.unrecorded.concat(record.effects.filter(({ what }) => what !== null));
      break;
    case "effects_reported":
      state.unrecorded = [];
      note(record.note);
      break;
    case "abandoned":
      state.intent = null;
      break;
    case "ran":
      state.progress.push(record.result);
      if (record.child !== undefined) state.children.set(record.child, null);
      if (record.action) state.actions?.push(record.action);
      if (record.wrote) state.written.add(record.wrote);
      closeEffect(state);
      break;
    case "done":
      completeTask(state, record);
      break;
    case "left":
      if (record.departure.type === "ended") state.outcome = record.departure.outcome;
      if (state.outcome?.status === "succeeded") Object.assign(state.copy, { conflict: null, commits: [] });
      if (state.outcome) state.unrecorded = [];
      // Only the user can end a pause, and the count of repeats then starts again.
      if (record.departure.type === "paused") state.loops = new LoopDetector();
      break;
    default:
      record satisfies never;
  }
}

function isIdleGap(ms: number): boolean {
  return ms > CACHE_LIFETIME_MS.short && ms < CACHE_LIFETIME_MS.long;
}

function applyNote(state: JournalState, note: Note): void {
  state.notes.push(note);
  if (note.snapshot) state.copy.inbound.push(note.snapshot);
  if (note.commits) state.copy.commits.push(...note.commits);
  if (note.guide !== undefined) state.guides.set(note.guide, note.text);
  if (note.keep) state.instructions.push(note.text);
  if (note.from === null) state.loops = new LoopDetector();
  if (note.kind === "question") state.wasAsked = true;
  if (note.kind === "hush") state.awaitsMailFrom = "user";
  else if (note.from === null || (state.awaitsMailFrom === "anyone" && note.kind !== "remark"))
    state.awaitsMailFrom = null;
  if (note.kind === "outcome" && note.from) state.children.set(note.from, oneLine(note.text, REPORT_CHARS));
}

/** A folder's instructions count as shown only while the conversation holds the whole of their note. */
function forgetLostGuides({ guides, messages, notes }: JournalState): void {
  if (guides.size === 0) return;
  const texts = [...messages.map(textOf), ...notes.map(({ text }) => text)];
  for (const [source, note] of guides) if (!texts.some((text) => text.includes(note))) guides.delete(source);
}

function completeTask(state: JournalState, done: Extract<JournalRecord, { type: "done" }>): void {
  const task = state.tasks.shift();
  if (done.kind === "woke") state.notes = [];
  if (task?.type === "call") state.messages.push(toolMessage(task.call.id, done.text ?? "", done.images));
  else if (done.text !== null) state.notes.push({ text: done.text, kind: "remark" });
  const { agent } = state;
  if (!task) agent.request = null;
  // By the end of its turn, an agent has been told of the calls that an earlier process left unfinished.
  agent.unfinished = agent.unfinished.filter(({ id }) =>
    task?.type === "call" ? id !== task.call.id : task?.type !== "finish",
  );
  state.loops.answered(done.text ?? "");
  for (const { data } of done.images ?? []) state.loops.answered(data);
  applyResult(state, done);
  if (state.tasks.length === 0) state.loops.closeTurn();
  state.progress = [];
  closeEffect(state);
  if (state.suspended) Object.assign(state, state.suspended, { suspended: null });
}

function applyResult(state: JournalState, result: TaskResult): void {
  const finishNext = (text: string) => state.tasks.unshift({ type: "finish", result: text, by: "plan" });
  switch (result.kind) {
    case "plain":
    case "job_changed":
      break;
    case "set_up":
      state.completedSetup = result.completed;
      break;
    case "passed_early":
      state.actions = null;
      break;
    case "executed":
    case "job_started":
      if (result.kind === "executed" && result.wrote) state.written.add(result.wrote);
      if (result.action) state.actions?.push(result.action);
      if (result.waited) state.loops.waited();
      break;
    case "waited":
      state.loops.waited();
      break;
    case "woke":
      if (result.waited) state.loops.waited();
      break;
    case "extension_returned":
      if (result.action) state.actions?.push(result.action);
      if (result.toolState) state.toolStates.set(result.toolState.name, result.toolState.state);
      break;
    case "spawned":
      state.children.set(result.child, null);
      break;
    case "fanned_out":
      for (const child of result.children) state.children.set(child, null);
      break;
    case "sent":
      if (result.isAwaited) state.children.set(result.to, null);
      state.loops.messaged(result.to);
      break;
    case "instructed":
      addInstruction(state, result.instruction);
      break;
    case "withheld":
      dropTasks(state, result.skipText);
      if (result.instruction !== undefined) addInstruction(state, result.instruction);
      break;
    case "plan_succeeded":
      finishNext(result.result);
      break;
    case "rejected":
      state.failedChecks += 1;
      break;
    case "reminded":
      state.remindedAt = state.steps;
      break;
    case "accepted":
      dropTasks(state, result.skipText);
      state.tasks.unshift({ type: "merge", outcome: result.outcome });
      state.copy.checked = result.outcome.checked ? state.copy.snapshot : null;
      break;
    case "merge_failed":
      state.failedChecks += 1;
      state.copy.trials = new Map([...state.copy.trials].filter(([, failure]) => failure === null));
      applyMerge(state.copy, result.merge, null);
      break;
    case "merge_superseded":
      state.tasks.unshift({ type: "merge", outcome: result.outcome });
      break;
    case "conflict":
      applyMerge(state.copy, result.merge, result.merge.own);
      if (result.recheck !== undefined) finishNext(result.recheck);
      break;
    case "turn_ended":
      state.awaitsMailFrom ??= "anyone";
      break;
    default:
      result satisfies never;
  }
}

/** What the model repeated before the user spoke does not count towards a loop. */
function addInstruction(state: JournalState, text: string): void {
  state.instructions.push(text);
  state.loops = new LoopDetector();
}

/** A new sandbox needs `setup`, which suspends the task that was under way. An unfinished `setup` starts again. */
function enterNewSandbox(state: JournalState, hasSetup: boolean): void {
  state.completedSetup = [];
  state.isImported = false;
  state.isForked = false;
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
