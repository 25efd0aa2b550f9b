import { assistantMessage, migrate, pack, toolMessage, unpack, userMessage } from "@roslin/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyMerge, applyToJournal, emptyJournal, LoopDetector } from "../src/index.ts";

const text = fc.constantFrom("", "one", "two\nlines", "😀");
const name = fc.constantFrom("ann", "bob");
const maybe = (value) => fc.option(value, { nil: undefined });
const fields = (model) => fc.record(model, { noNullPrototype: true });
const call = fields({ id: name, name: fc.constantFrom("shell", "send"), arguments: fc.constantFrom("{}", "{") });
const outcome = fields({ status: fc.constant("succeeded"), result: text });
const finishNext = fields({ type: fc.constant("finish"), result: text, by: fc.constant("plan") });
const mergeNext = fields({ type: fc.constant("merge"), outcome });
const started = fields({ id: fc.nat(3), state: fc.constant("started") });
const deed = maybe(name);
const yes = fc.constant(true);

/** Each combination of fields that a writer of format 1 put in a `done`. */
const taskResult = fc.oneof(
  fields({}),
  fields({ setUp: fc.array(text) }),
  fields({ passedEarly: fc.boolean() }),
  fields({ deed, worked: fc.boolean(), waited: maybe(fc.boolean()) }),
  fields({ deed, job: started, waited: maybe(fc.boolean()) }),
  fields({ worked: maybe(yes), next: finishNext }),
  fields({ waited: fc.boolean() }),
  fields({ waited: fc.constant(false), job: fields({ id: fc.nat(3), state: fc.constantFrom("typed", "failed") }) }),
  fields({ tookNotes: yes, waited: fc.boolean() }),
  fields({ deed, toolState: maybe(fields({ name, state: fc.nat() })) }),
  fields({ child: name }),
  name.chain((to) => fields({ sentTo: fc.constant(to), child: maybe(fc.constant(to)) })),
  fields({ instruction: text }),
  fields({ instead: text, instruction: maybe(text) }),
  fields({ failedCheck: fc.boolean() }),
  fields({ reminded: yes }),
  fields({ next: mergeNext, instead: maybe(text) }),
  fields({ merge: fields({ own: name, merged: name, conflicts: fc.array(name) }), next: maybe(finishNext) }),
  fields({ listens: fc.boolean() }),
);

const reply = fields({
  role: fc.constant("assistant"),
  text,
  calls: fc.array(call, { maxLength: 3 }),
  native: maybe(fields({ origin: name, data: fc.array(text) })),
});
const messages = fc.array(
  fc.oneof(
    reply,
    fields({ role: fc.constant("user"), text }),
    fields({ role: fc.constant("tool"), callId: name, text }),
  ),
  { maxLength: 3 },
);
const event = (type, model) => fields({ type: fc.constant(type), atMs: fc.nat(), ...model });
const done = fc
  .tuple(event("done", { text: fc.option(text) }), taskResult)
  .map(([head, rest]) => ({ ...head, ...rest }));
const record = fc.oneof(
  { weight: 6, arbitrary: done },
  {
    weight: 3,
    arbitrary: event("replied", { message: reply, notes: fc.array(text, { maxLength: 1 }) }).map((replied) => ({
      ...replied,
      tasks: replied.message.calls.map((each) => ({ type: "call", call: each })),
    })),
  },
  event("began", {
    round: fc.nat(2),
    revision: fc.nat(1),
    system: text,
    notes: fc.array(text),
    tasks: fc.subarray([{ type: "setup" }, { type: "plan" }]),
    closing: text,
    heritage: maybe(fields({ messages, instructions: fc.array(text) })),
    settled: maybe(fc.array(name)),
    listens: maybe(fc.boolean()),
  }),
  event("compacted", { messages }),
  event("warned", { rut: fc.constantFrom("same", "chatter"), text }),
  event("ran", { result: fc.constant({ state: "exited" }), deed, child: maybe(name) }),
  event("moved", { setup: fc.boolean(), note: fc.option(text) }),
  event("arrived", { copy: name, snapshot: name, setup: fc.boolean(), note: fc.option(text) }),
  event("fell_behind", { effects: fc.array(fields({ id: fc.constant("40"), what: text, result: fc.constant(null) })) }),
  event("caught_up", { note: text }),
  event("intended", { command: text, resumes: fc.nat(1) }),
);

function toMessage({ role, text, calls, native, callId }) {
  if (role === "assistant") return assistantMessage(text, calls, native);
  return role === "tool" ? toolMessage(callId, text) : userMessage(text);
}

/** What a record meant in format 1. */
function applyFormat1(state, old) {
  if (old.type === "done") return applyDone(state, old);
  const renamed = {
    moved: "sandbox_replaced",
    arrived: "copy_opened",
    fell_behind: "effects_found",
    caught_up: "effects_reported",
  };
  applyToJournal(state, {
    ...old,
    type: renamed[old.type] ?? old.type,
    message: old.message && toMessage(old.message),
    messages: old.messages?.map(toMessage),
    forkedHistory: old.heritage && { ...old.heritage, messages: old.heritage.messages.map(toMessage) },
    skipText: old.closing,
    endedChildren: old.settled,
    awaitsMail: old.listens,
    loop: old.rut,
    action: old.deed,
  });
}

/** Format 1 gave each field of a `done` its own effect, in this order. */
function applyDone(state, old) {
  state.count += 1;
  const task = state.tasks.shift();
  if (old.tookNotes) state.notes = [];
  if (task?.type === "call") state.messages.push(toolMessage(task.call.id, old.text ?? ""));
  else if (old.text !== null) state.notes.push({ text: old.text, kind: "remark" });
  if (old.instead !== undefined) {
    state.suspended = null;
    for (const { call } of state.tasks.splice(0)) if (call) state.messages.push(toolMessage(call.id, old.instead));
  }
  if (old.deed) state.actions?.push(old.deed);
  if (old.passedEarly) state.actions = null;
  if (old.toolState) state.toolStates.set(old.toolState.name, old.toolState.state);
  if (old.setUp) state.completedSetup = old.setUp;
  if (old.merge) applyMerge(state.copy, old.merge, old.merge.own);
  if (old.listens) state.awaitsMailFrom ??= "anyone";
  if (old.next) state.tasks.unshift(old.next);
  if (old.child !== undefined) state.children.set(old.child, null);
  if (old.failedCheck) state.failedChecks += 1;
  if (old.reminded) state.remindedAt = state.steps;
  state.loops.answered(old.text ?? "");
  if (old.sentTo !== undefined) state.loops.messaged(old.sentTo);
  if (old.waited) state.loops.waited();
  if (state.tasks.length === 0) state.loops.closeTurn();
  if (old.instruction !== undefined) {
    state.instructions.push(old.instruction);
    state.loops = new LoopDetector();
  }
  Object.assign(state, { progress: [], intent: null, question: null }, state.suspended, { suspended: null });
}

test("a journal of format 1, once migrated, folds to what it meant", () => {
  fc.assert(
    fc.property(fc.array(record, { maxLength: 25, size: "max" }), (records) => {
      const [migrated, meant] = [emptyJournal(), emptyJournal()];
      for (const old of records) {
        applyToJournal(migrated, migrate("journal", unpack(pack(old)), 1));
        applyFormat1(meant, structuredClone(old));
      }
      expect(migrated).toEqual(meant);
    }),
  );
});

test("a migration changes no record in place, and leaves one that is current as it is", () => {
  fc.assert(
    fc.property(record, (old) => {
      const before = structuredClone(old);
      const current = migrate("journal", old, 1);
      expect(old).toEqual(before);
      expect(migrate("journal", current, 2)).toBe(current);
    }),
  );
});
