import { assistantMessage, userMessage } from "@roslin/protocol";
import fc from "fast-check";

const text = fc.constantFrom("", "one", "two\nlines", "😀");
const name = fc.constantFrom("ann", "bob", "__proto__");
const maybe = (value) => fc.option(value, { nil: undefined });
const fields = (model) => fc.record(model, { noNullPrototype: true });
const event = (type, model = {}) => fields({ type: fc.constant(type), atMs: fc.nat(4e6), ...model });
const done = (kind, model = {}) => event("done", { kind: fc.constant(kind), text: fc.option(text), ...model });
const result = fc.constant({ state: "exited", exitCode: 1 });
const call = fields({ id: name, name: fc.constantFrom("shell", "send"), arguments: fc.constant("{}") });
const merge = fields({ own: name, merged: name, conflicts: fc.array(name) });
const note = fields({
  text,
  kind: fc.constantFrom("remark", "message", "outcome", "question"),
  from: fc.option(name),
  keep: maybe(fc.boolean()),
  guide: maybe(name),
  snapshot: maybe(name),
});

/** Journal records that between them fill every map and set of the state, and its loop detector. */
export const journalRecord = fc.oneof(
  {
    weight: 5,
    arbitrary: fc
      .tuple(event("replied", { notes: fc.array(text) }), fc.array(call, { maxLength: 2 }))
      .map(([head, calls]) => ({
        ...head,
        message: assistantMessage("", calls),
        tasks: calls.map((each) => ({ type: "call", call: each })),
      })),
  },
  { weight: 3, arbitrary: done("executed", { action: maybe(name), wrote: maybe(name), waited: fc.constant(false) }) },
  done("extension_returned", { toolState: fields({ name, state: fc.constantFrom(null, 0, [["a", 1]], { a: {} }) }) }),
  done("sent", { to: name, isAwaited: fc.boolean() }),
  done("merge_failed", { merge }),
  event("began", {
    round: fc.nat(2),
    revision: fc.nat(1),
    system: text,
    sharedLength: maybe(fc.nat(3)),
    notes: fc.array(text),
    tasks: fc.subarray([{ type: "setup" }, { type: "plan" }]),
    skipText: text,
  }),
  event("read", { cursor: fc.nat(9), notes: fc.array(note, { maxLength: 2 }) }),
  event("copy_opened", { copy: name, snapshot: name, setup: fc.boolean(), note: fc.option(text) }),
  event("tested", { key: name, failure: fc.option(result) }),
  event("ran", { result, child: maybe(name) }),
  event("ran_low", { limits: fc.array(name), text }),
  event("warned", { loop: fc.constantFrom("same", "chatter"), text }),
  event("compacted", { messages: fc.array(text.map(userMessage), { maxLength: 2 }) }),
  event("effects_found", {
    effects: fc.array(fields({ id: fc.constant("140"), what: text, result: fc.constant(null) })),
  }),
  event("intended", { command: text, resumes: fc.nat(1) }),
  event("asked"),
  event("claimed", { epoch: fc.nat(3) }),
);
