import { setImmediate } from "node:timers/promises";
import { readGoal } from "@roslin/goal-file";
import { workedMs } from "@roslin/state";
import { afterEach, expect, test, vi } from "vitest";
import { Ledger } from "../src/ledger.ts";
import { timeLimitPause } from "../src/rules/admission.ts";
import { Swarm } from "../src/swarm.ts";
import { NODES } from "./nodes.ts";

const HOUR_MS = 3_600_000;

afterEach(() => vi.restoreAllMocks());

/** A ledger in memory, and a clock that moves only when the test says so. */
function setUp(text) {
  let nowMs = Date.now();
  vi.spyOn(Date, "now").mockImplementation(() => nowMs);
  const { spec } = readGoal({ file: "g", local: null, text });
  const stored = [{ type: "created", key: "k", name: "s", spec, swarmHost: "w", atMs: nowMs }];
  const records = { read: () => structuredClone(stored), append: async (more) => stored.push(...more) };
  return {
    stored,
    open: (epoch = 1) => Ledger.open(records, { epoch, fail() {}, opened() {}, wrote() {} }),
    freeze() {
      nowMs += HOUR_MS;
    },
  };
}

const isLate = (ledger, nowMs) => timeLimitPause(ledger.state, null, nowMs) !== null;

test("sleep is recorded before a transaction can judge a time limit, and only once", async () => {
  const { open, freeze, stored } = setUp("goal: g\nlimits: {time: 1m}");
  const ledger = await open();
  await ledger.transact(() => {});
  freeze();
  for (const _ of [1, 2]) expect(await ledger.transact(() => isLate(ledger, Date.now()))).toBe(false);
  expect(stored.map(({ type }) => type)).toEqual(["created", "claimed", "slept"]);
  expect(workedMs((await open()).state, Date.now())).toBeLessThan(1000);
});

test("sleep in the middle of a transaction does not count either", async () => {
  const { open, freeze } = setUp("goal: g\nlimits: {time: 1m}");
  const ledger = await open();
  await ledger.transact(async (commit) => {
    freeze();
    expect([isLate(ledger, Date.now()), isLate(ledger, ledger.nowMs())]).toEqual([true, false]);
    await commit({ type: "queued", clones: ["lead"], reason: "" });
    expect(isLate(ledger, Date.now())).toBe(false);
  });
});

test("a supervisor that takes over from a frozen one does not count the time in between", async () => {
  const { open, freeze } = setUp("goal: g\nlimits: {time: 1m}");
  await (await open()).transact(() => {});
  freeze();
  const ledger = await open(2);
  expect(await ledger.transact(() => isLate(ledger, Date.now()))).toBe(false);
});

test("sleep adds nothing to the ledger of a paused swarm", async () => {
  const { open, freeze, stored } = setUp("goal: g");
  const ledger = await open();
  await ledger.transact((commit) => commit({ type: "paused", pause: { cause: "asked", reason: "" } }));
  freeze();
  await ledger.transact((commit) => commit({ type: "resumed", swarmHost: "w" }));
  await ledger.transact(() => {});
  expect(stored.map(({ type }) => type)).toEqual(["created", "claimed", "paused", "resumed"]);
});

test("when 1,200 clones end at once, their lines are written in a few calls, and before the swarm rests", async () => {
  const ledger = await setUp("clones: {a: {goal: g, count: 600}, b: {goal: g, count: 600}}").open();
  const batches = [];
  const log = async (_method, { entries }) => {
    await setImmediate();
    if (batches.push(entries.map(({ clone }) => clone)) === 2) throw new Error("This one fails.");
  };
  const slots = { addSwarm() {}, removeSwarm() {}, note() {}, settled() {}, withLoad: () => NODES };
  const context = { bus: { worker: () => log }, nodes: { live: NODES, slots }, log: { warn: vi.fn() } };
  const swarm = new Swarm(ledger, { ...context, signal: new AbortController().signal });
  const passes = vi.spyOn(ledger, "transact");

  const outcome = { status: "stopped", reason: "r" };
  const events = [...ledger.state.clones.keys()].map((clone) => ({
    type: "ended",
    clone,
    round: 1,
    cursor: 0,
    outcome,
  }));
  await swarm.change(async (commit) => {
    await commit(...events);
    swarm.logs.add(events);
  });
  const running = swarm.run();
  while (!ledger.state.rested) await setImmediate();
  expect([batches.flat(), batches.length]).toEqual([events.map(({ clone }) => clone), 3]);
  expect(context.log.warn).toHaveBeenCalledOnce();
  expect(passes.mock.calls.length).toBeLessThan(30);
  swarm.close();
  await running;
});
