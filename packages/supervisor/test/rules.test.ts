import { readGoal } from "@roslin/goal-file";
import { applyToLedger, cloneOf, isInMergeQueue, lineage, subtree, viewSwarm, workedMs } from "@roslin/state";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { admit } from "../src/rules/admission.ts";
import { CloneIndex } from "../src/rules/clone-index.ts";
import { decide } from "../src/rules/decide.ts";
import { afterExit } from "../src/rules/endings.ts";
import { ALL_FULL } from "../src/rules/node-choice.ts";
import { restartDelayMs } from "../src/rules/restarts.ts";
import { spawnedSpec, spawnRefusal } from "../src/rules/spawning.ts";
import { Slots } from "../src/slots.ts";
import { asGiven, NODES } from "./nodes.ts";

const { spec } = readGoal({
  file: "g",
  local: null,
  text: `
limits: {parallel: 3, clones: 6, depth: 2, tokens: 1000}
clones:
  a: {goal: g, count: 3, limits: {parallel: 2, tokens: 400, clones: 2}}
  b: {goal: g, after: a-1}
  c: {goal: g, after: [a, b]}
goal: g`,
});

const tokens = (input, output) => ({ tokens: { input, output, cached: 0 }, usd: 0, unpriced: true, estimated: false });
const total = ({ tokens }) => tokens.input + tokens.output;

const names = (clones) => [...clones].map(({ spec }) => spec.name);
const listed = (index) => [names(index.current()).sort(), names(index.backlog()).sort()];

/** A swarm's ledger, driven by the real rules with no processes behind it. Its index is compared with a fresh one. */
function simulation() {
  const records = [{ type: "created", key: "k", name: "s", spec, swarmHost: "w", atMs: 0 }];
  const swarm = applyToLedger(null, records[0]);
  const index = new CloneIndex(swarm);
  let nowMs = 0;
  const commit = (...events) => {
    for (const event of events) {
      records.push({ ...event, atMs: nowMs });
      applyToLedger(swarm, records.at(-1));
      index.note(records.at(-1));
    }
    expect(listed(index)).toEqual(listed(new CloneIndex(swarm)));
  };
  const settle = () => {
    nowMs += 10_000;
    for (
      let events = decide(index, NODES, asGiven, nowMs);
      events.length > 0;
      events = decide(index, NODES, asGiven, nowMs)
    )
      commit(...events);
  };
  const leave = (clone, departure) => {
    const last = departure && { type: "left", epoch: clone.epoch, cursor: clone.mail.length, departure };
    commit(...afterExit(swarm, clone, last, "died", nowMs));
  };
  const ended = (status) => ({ type: "ended", outcome: { status, result: null, reason: null, checked: false } });
  const id = () => `id${records.length}`;
  const moves = {
    succeed: (clone) => leave(clone, ended("succeeded")),
    fail: (clone) => leave(clone, ended("failed")),
    park: (clone) => leave(clone, { type: "parked", wakeAtMs: nowMs + 15_000 }),
    joinMergeQueue: (clone) =>
      clone.outcome || isInMergeQueue(swarm, clone) || commit({ type: "lined_up", clone: clone.spec.name }),
    crash: (clone) => leave(clone, null),
    spawn(clone) {
      const child = { name: id(), goal: "g" };
      if (clone.outcome || spawnRefusal(swarm, clone, child)) return;
      const event = { type: "spawned", id: id(), parent: clone.spec.name, spec: spawnedSpec(swarm, clone, child) };
      commit(event, event);
    },
    tell(_clone, amount) {
      const to = [[...swarm.clones.keys()][amount % swarm.clones.size]];
      commit({ type: "posted", id: id(), to, mail: { type: "message", from: null, text: "t" } });
    },
    reserve(clone, amount) {
      const quote = { most: tokens(amount, amount), least: tokens(amount, 1), minOutput: Math.min(amount, 20) };
      const { most } = admit(swarm, clone, 1, quote, nowMs);
      if (most) commit({ type: "reserved", id: id(), clone: clone.spec.name, worker: "w", most });
    },
    pay() {
      for (const [reservation, { most }] of [...swarm.reservations].slice(0, 1)) {
        const event = { type: "settled", reservation, spent: most, step: 1 };
        commit(event, event);
      }
    },
  };
  const running = () => [...swarm.clones.values()].filter((clone) => clone.placement);
  return { swarm, records, settle, moves, running };
}

const move = fc.record({
  name: fc.constantFrom(
    "succeed",
    "fail",
    "park",
    "crash",
    "joinMergeQueue",
    "spawn",
    "spawn",
    "tell",
    "reserve",
    "reserve",
    "pay",
  ),
  who: fc.nat(),
  amount: fc.integer({ min: 1, max: 300 }),
});

test("whatever clones do, the limits hold, each round has one outcome, and the swarm can end", () => {
  const property = fc.property(fc.array(move, { maxLength: 80, size: "max" }), (script) => {
    const { swarm, records, settle, moves, running } = simulation();
    settle();
    for (const { name, who, amount } of script) {
      const clone = running()[who % running().length];
      if (clone) moves[name](clone, amount);
      settle();
      expect([...swarm.reservations.values()].filter((open) => !cloneOf(swarm, open.clone).placement)).toEqual([]);
      expect(running().length).toBeLessThanOrEqual(3);
      expect(running().filter((each) => lineage(swarm, each).at(-1).spec.name === "a-1").length).toBeLessThanOrEqual(2);
    }
    for (let turn = 0; turn < 200 && (swarm.unfinished > 0 || swarm.reservations.size > 0); turn++) {
      for (const clone of running()) moves.succeed(clone);
      moves.pay();
      settle();
    }

    const clones = [...swarm.clones.values()];
    expect(clones.filter(({ outcome }) => !outcome)).toEqual([]);
    expect([swarm, ...clones].flatMap(({ mergeQueue }) => mergeQueue.waiting)).toEqual([]);
    expect(clones.length).toBeLessThanOrEqual(spec.clones.length + 6);
    expect(Math.max(...clones.map(({ depth }) => depth))).toBeLessThanOrEqual(2);
    expect(subtree(swarm, cloneOf(swarm, "a-1")).length).toBeLessThanOrEqual(3);
    expect(total(swarm.spent)).toBeLessThanOrEqual(1000);
    expect(total(cloneOf(swarm, "a-1").subtreeSpent)).toBeLessThanOrEqual(400);
    expect(clones.reduce((sum, { spent }) => sum + spent.tokens.input, 0)).toBe(swarm.spent.tokens.input);
    for (const { parent, spec, round } of clones.filter((clone) => clone.parent)) {
      expect(
        cloneOf(swarm, parent).mail.filter(({ type, from }) => type === "outcome" && from === spec.name),
      ).toHaveLength(round);
    }
    expect(viewSwarm(records.reduce(applyToLedger, null), 0)).toEqual(viewSwarm(swarm, 0));
  });
  fc.assert(property);
});

test("the clock leaves out pauses, and the time for which no supervisor was alive", () => {
  const swarm = [
    { type: "created", key: "k", name: "s", spec, swarmHost: "w", atMs: 0 },
    { type: "paused", pause: { cause: "asked", reason: "" }, atMs: 10 },
    { type: "resumed", id: "r", swarmHost: "w", atMs: 1000 },
    { type: "started", clone: "lead", pid: 1, atMs: 1005 },
    { type: "claimed", epoch: 2, atMs: 9000 },
  ].reduce(applyToLedger, null);
  expect(workedMs(swarm, 9002)).toBe(17);
});

test("restarts back off and then stop, and old crashes are forgiven", () => {
  expect([0, 1, 4, 5].map((count) => restartDelayMs(Array(count).fill(0), 1))).toEqual([100, 200, 1600, null]);
  expect(restartDelayMs(Array(5).fill(0), 600_000)).toBe(100);
});

test("whatever the machines, a clone is placed only where it fits, and else is told why", () => {
  const labels = fc.subarray(["gpu", "eu"]);
  const machine = fc.record({
    slots: fc.integer({ min: 0, max: 3 }),
    labels,
    accepts: fc.subarray(["host"]),
    draining: fc.boolean(),
  });
  const wish = fc.record({ on: labels, sandbox: fc.constantFrom("bwrap", "host") });
  const mode = fc.constantFrom("shared", "isolated");
  const property = fc.property(
    fc.array(machine, { maxLength: 4 }),
    fc.array(wish, { minLength: 1 }),
    mode,
    (machines, wishes, mode) => {
      const clones = Object.fromEntries(wishes.map((each, at) => [`c${at}`, { ...each, commands: ["true"] }]));
      const { spec } = readGoal({ file: "g", local: null, text: JSON.stringify({ clones, workspace: { mode } }) });
      const swarm = applyToLedger(null, { type: "created", key: "k", name: "s", spec, swarmHost: null, atMs: 0 });
      const usual = { pool: true, models: [], sandboxes: ["bwrap", "host"] };
      const nodes = machines.flatMap((each, at) =>
        ["worker", "runner"].map((role) => ({ ...usual, ...each, role, name: `m${at}`, machine: `m${at}` })),
      );
      const slots = new Slots();
      slots.addSwarm(swarm, () => {});
      for (
        let events = decide(new CloneIndex(swarm), nodes, (some) => slots.withLoad(some, "k"), 0);
        events.length > 0;
        events = decide(new CloneIndex(swarm), nodes, (some) => slots.withLoad(some, "k"), 0)
      ) {
        slots.note(swarm, events);
        for (const event of events) applyToLedger(swarm, { ...event, atMs: 0 });
      }

      const all = [...swarm.clones.values()];
      const placed = all.filter(({ placement }) => placement);
      const fits = (node, { spec }) => !node.draining && spec.on.every((label) => node.labels.includes(label));
      const holds = (node, clone) =>
        fits(node, clone) && (clone.spec.sandbox.kind !== "host" || node.accepts.length > 0);
      const loaded = slots.withLoad(nodes, "k");
      const named = (name) => loaded.find((node) => node.name === name);
      for (const clone of placed)
        expect(fits(named(clone.worker), clone) && holds(named(clone.sandbox.runner), clone)).toBe(true);
      expect(loaded.filter(({ role, free }) => role === "worker" && free < 0)).toEqual([]);
      if (mode === "shared") expect(new Set(placed.map(({ sandbox }) => sandbox.machine)).size).toBeLessThanOrEqual(1);
      for (const clone of all.filter(({ placement }) => !placement)) {
        const hasWorker = loaded.some((node) => node.role === "worker" && node.free > 0 && fits(node, clone));
        const hasRunner = loaded.some((node) => holds(node, clone) && (swarm.machine ?? node.machine) === node.machine);
        expect([hasWorker && hasRunner, clone.queued]).toEqual([false, expect.any(String)]);
      }
      expect(swarm.starved !== null).toBe(placed.length === 0);
    },
  );
  fc.assert(property);
});

test("a slot that comes free goes to the swarm that waits with fewer clones running", () => {
  const worker = { role: "worker", name: "w", slots: 2 };
  const slots = new Slots();
  const [large, small] = ["large", "small"].map((key) =>
    applyToLedger(null, { type: "created", key, name: key, spec, swarmHost: null, atMs: 0 }),
  );
  for (const swarm of [large, small])
    applyToLedger(swarm, { type: "queued", clones: ["a-1"], reason: ALL_FULL, atMs: 0 });
  for (const swarm of [large, small]) slots.addSwarm(swarm, () => {});
  slots.note(
    large,
    ["a", "b"].map((clone) => ({ type: "placed", clone, worker: "w", runner: "w" })),
  );
  for (const swarm of [large, small]) slots.settled(new CloneIndex(swarm));
  vi.useFakeTimers({ toFake: ["performance"] });
  slots.free(large, "a");
  const freeTo = () => ["large", "small"].map((key) => slots.withLoad([worker], key)[0].free);
  expect(freeTo()).toEqual([0, 1]);
  vi.advanceTimersByTime(1000);
  expect(freeTo()).toEqual([1, 1]);
  vi.useRealTimers();
});

test.for([
  [10_000_000, 1, 64_000],
  [400_000, 10, 39_000],
  [400_000, 100, 8192],
  [6000, 100, 5000],
])("with %i tokens left and %i clones running, a reply is held to %i", ([left, count, output]) => {
  const text = `limits: {tokens: ${left}, parallel: 100}\nclones: {c: {goal: g, count: ${count}}}`;
  const swarm = applyToLedger(null, {
    type: "created",
    spec: readGoal({ file: "g", local: null, text }).spec,
    atMs: 0,
  });
  for (const clone of swarm.clones.keys())
    applyToLedger(swarm, { type: "placed", clone, epoch: 1, worker: "w", runner: "w", atMs: 0 });
  const quote = { most: tokens(1000, 64_000), least: tokens(1000, 1024), minOutput: 8192 };
  expect(admit(swarm, [...swarm.clones.values()][0], 1, quote, 0).most.tokens.output).toBe(output);
});
