import { readGoal } from "@roslin/goal-file";
import { applyToLedger, cloneOf, lineage, subtree, viewSwarm, workedMs } from "@roslin/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { admit } from "../src/rules/admission.ts";
import { decide } from "../src/rules/decide.ts";
import { afterExit } from "../src/rules/endings.ts";
import { restartDelayMs } from "../src/rules/restarts.ts";
import { childSpec, spawnRefusal } from "../src/rules/spawning.ts";

const NODES = ["worker", "runner"].map((role) => ({
  role,
  name: "w",
  machine: "m",
  pool: false,
  load: 0,
  free: Infinity,
}));
const { spec } = readGoal({
  file: "g",
  local: null,
  text: `
limits: {parallel: 3, clones: 6, depth: 2, tokens: 1000}
clones:
  a: {goal: g, count: 3, limits: {parallel: 2, tokens: 400, clones: 2}}
  b: {goal: g, after: a-1}
goal: g`,
});

const tokens = (input, output) => ({ tokens: { input, output, cached: 0 }, usd: 0, unpriced: true, estimated: false });
const total = ({ tokens }) => tokens.input + tokens.output;

/** A swarm's ledger, driven by the real rules with no processes behind it. */
function simulation() {
  const records = [{ type: "created", key: "k", name: "s", spec, holder: "w", atMs: 0 }];
  const swarm = applyToLedger(null, records[0]);
  let nowMs = 0;
  const commit = (...events) => {
    for (const event of events) applyToLedger(swarm, records[records.push({ ...event, atMs: nowMs }) - 1]);
  };
  const settle = () => {
    nowMs += 10_000;
    for (let events = decide(swarm, NODES, nowMs); events.length > 0; events = decide(swarm, NODES, nowMs))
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
    crash: (clone) => leave(clone, null),
    spawn(clone) {
      const child = { name: id(), goal: "g" };
      if (clone.outcome || spawnRefusal(swarm, clone, child)) return;
      const event = { type: "spawned", id: id(), parent: clone.spec.name, spec: childSpec(swarm, clone, child) };
      commit(event, event);
    },
    tell(_clone, amount) {
      const to = [[...swarm.clones.keys()][amount % swarm.clones.size]];
      commit({ type: "posted", id: id(), to, mail: { type: "message", from: null, text: "t" } });
    },
    reserve(clone, amount) {
      const quote = { most: tokens(amount, amount), least: tokens(amount, 1) };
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
  name: fc.constantFrom("succeed", "fail", "park", "crash", "spawn", "spawn", "tell", "reserve", "reserve", "pay"),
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
    { type: "created", key: "k", name: "s", spec, holder: "w", atMs: 0 },
    { type: "paused", pause: { cause: "asked", reason: "" }, atMs: 10 },
    { type: "resumed", id: "r", holder: "w", atMs: 1000 },
    { type: "started", clone: "lead", pid: 1, atMs: 1005 },
    { type: "claimed", epoch: 2, atMs: 9000 },
  ].reduce(applyToLedger, null);
  expect(workedMs(swarm, 9002)).toBe(17);
});

test("restarts back off and then stop, and old crashes are forgiven", () => {
  expect([0, 1, 4, 5].map((count) => restartDelayMs(Array(count).fill(0), 1))).toEqual([100, 200, 1600, null]);
  expect(restartDelayMs(Array(5).fill(0), 600_000)).toBe(100);
});
