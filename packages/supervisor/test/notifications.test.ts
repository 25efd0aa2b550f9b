import { readGoal } from "@roslin/goal-file";
import { applyToLedger } from "@roslin/state";
import { expect, test } from "vitest";
import { Batch } from "../src/notifications/batch.ts";
import { compose, NOTHING_TOLD } from "../src/notifications/compose.ts";

/** A swarm of 200 clones, and the messages that its records lead to. */
function subject(isScheduled) {
  const { spec } = readGoal({ file: "g", local: null, text: "clones: {c: {goal: g, count: 200}}" });
  const swarm = applyToLedger(null, { type: "created", key: "k", name: "s", spec, swarmHost: null, atMs: 0 });
  const [batch, sent] = [new Batch(), []];
  let [told, nowMs] = [NOTHING_TOLD, 0];
  const pass = (ms, ...events) => {
    nowMs += ms;
    for (const event of events) applyToLedger(swarm, { ...event, atMs: nowMs });
    const due = batch.due(swarm, told, nowMs, isScheduled);
    sent.push(...compose(swarm, told, due, nowMs));
    told = due;
  };
  return { swarm, names: [...swarm.clones.keys()], sent, pass };
}

const limit = { key: "steps", owner: null, value: 5 };
const paused = (clone) => ({
  type: "released",
  clone,
  release: { type: "paused", pause: { reason: "no steps", limit } },
});
const asked = (clone, text) => ({
  type: "asked",
  id: clone,
  clone,
  ticket: "t",
  seen: null,
  question: { kind: "question", to: null, text },
});

test("two hundred clones that pause one after another, and then their swarm, are one message", () => {
  const { names, sent, pass } = subject();
  for (const name of names) pass(500, paused(name));
  pass(1, { type: "paused", pause: { cause: "idle", reason: "no steps", limit } }, { type: "rested", summary: {} });
  pass(60_000);
  expect(sent).toMatchObject([
    {
      event: "paused",
      clone: null,
      status: "paused",
      text: expect.stringContaining("200 clones of s are paused"),
      commands: ["roslin resume s --limit steps=10"],
    },
  ]);
});

test("a clone that pauses while others work is told once things are quiet", () => {
  const { sent, pass } = subject();
  pass(0, paused("c-7"));
  pass(9000);
  expect(sent).toEqual([]);
  pass(1000);
  expect(sent).toMatchObject([{ event: "paused", clone: "c-7" }]);
});

test("many questions are one short message, without secrets or those that have been answered", () => {
  const { swarm, names, sent, pass } = subject();
  swarm.secrets = { KEY: "sk-0123456789" };
  for (const name of names) pass(10, asked(name, `Use sk-0123456789? ${"x".repeat(5000)}`));
  pass(0, { type: "answered", id: "a", clone: "c-1", reply: { type: "answered", from: null, text: "no" } });
  pass(2000);
  const [{ text, commands }, ...others] = sent;
  expect([others, commands[0], commands.at(-1)]).toEqual([[], 'roslin answer s/c-2 "your answer"', "roslin ps s"]);
  expect(text).toMatch(/^s\/c-2 asks: Use \[redacted\]\?.*194 other clones also wait/s);
  expect(text.length).toBeLessThan(4000);
});

test.for([
  [false, [1, 1]],
  [true, [0, 1]],
])(
  "a lost host is told at once, or if a schedule may resume its run (%s), after two minutes",
  ([isScheduled, counts]) => {
    const { sent, pass } = subject(isScheduled);
    pass(0, { type: "paused", pause: { cause: "lost", reason: "gone" } }, { type: "rested", summary: {} });
    const atOnce = sent.length;
    pass(120_000);
    expect([atOnce, sent.length]).toEqual(counts);
  },
);

test.for([
  [[{ type: "resumed", swarmHost: "h" }], 0],
  [[], 1],
])("a swarm that got new work while it had no host is called paused only if nobody resumes it", ([events, count]) => {
  const { sent, pass } = subject();
  const pause = { cause: "lost", reason: "new work", hasNewWork: true };
  pass(0, { type: "paused", pause }, { type: "rested", summary: {} });
  pass(2000, ...events);
  pass(10_000);
  expect(sent).toHaveLength(count);
});
