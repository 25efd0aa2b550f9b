import { readGoal } from "@roslin/goal-file";
import { NOTHING_SPENT } from "@roslin/protocol";
import { applyToLedger, cloneOf, viewSwarm, workedMs } from "@roslin/state";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CloneIndex } from "../src/rules/clone-index.ts";
import { decide } from "../src/rules/decide.ts";
import { afterExit } from "../src/rules/endings.ts";
import { Gate } from "../src/rules/gate.ts";
import { dueRetries } from "../src/rules/outages.ts";
import { asGiven, NODES } from "./nodes.ts";

const HOUR_MS = 3_600_000;
const SIZE = { most: NOTHING_SPENT };
const SUCCESS = { type: "ended", outcome: { status: "succeeded", result: null, reason: null, checked: false } };

/**
 * Swarms at one endpoint, under the real rules and gate, with a second to each tick. A clone succeeds with its first
 * reply. `answers` says whether the endpoint answers that clone at that time.
 */
function simulate(goals, answers) {
  const gate = new Gate();
  const requests = [];
  let nowMs = 0;
  const indexes = goals.map((text, at) => {
    const { spec } = readGoal({ file: "g", local: null, text });
    return new CloneIndex(
      applyToLedger(null, { type: "created", key: `k${at}`, name: "s", spec, swarmHost: "w", atMs: 0 }),
    );
  });
  const swarms = indexes.map(({ swarm }) => swarm);
  const commit = (index, events) => {
    for (const event of events) {
      applyToLedger(index.swarm, { ...event, atMs: nowMs });
      index.note(event);
    }
  };
  const work = (index, clone) => {
    const { name } = clone.spec;
    for (let failures = 0; ; failures++) {
      const { type, reason = "503", waitMs = 0 } = gate.check({}, SIZE, nowMs);
      if (type === "barred" || failures === 3) return { type: "outage", outages: [{ gate: "g", reason, waitMs }] };
      const id = `r${requests.push({ name, atMs: nowMs })}`;
      const isUp = answers(name, nowMs);
      const verdict = isUp ? { type: "answered" } : { type: "failed", reason, retryAfterMs: null, hasResponded: true };
      gate.enter(id, SIZE, nowMs);
      gate.leave(id, NOTHING_SPENT.tokens, verdict, nowMs);
      commit(index, [
        { type: "reserved", id, clone: name, worker: "w", gate: "g", ...SIZE },
        { type: "settled", reservation: id, spent: NOTHING_SPENT, step: null, verdict },
      ]);
      if (isUp) return SUCCESS;
    }
  };
  const runUntil = (untilMs) => {
    for (; nowMs < untilMs; nowMs += 1000) {
      for (const [swarm, events] of dueRetries(swarms, () => gate, nowMs))
        commit(indexes[swarms.indexOf(swarm)], events);
      for (const index of indexes) {
        for (const clone of [...index.swarm.placed].map((name) => cloneOf(index.swarm, name))) {
          const last = { type: "left", epoch: clone.epoch, cursor: 0, departure: work(index, clone) };
          commit(index, afterExit(index.swarm, clone, last, null, nowMs));
        }
        for (
          let events = decide(index, NODES, asGiven, nowMs);
          events.length > 0;
          events = decide(index, NODES, asGiven, nowMs)
        )
          commit(index, events);
      }
    }
    return swarms.map((swarm) => viewSwarm(swarm, nowMs));
  };
  return { swarms, requests, runUntil };
}

test("two swarms sit out three hours with one probe between them, begin no more clones, and count no time", () => {
  const goal = "limits: {parallel: 5, time: 1m}\nclones: {c: {goal: g, count: 50, limits: {time: 10s}}}";
  const { swarms, requests, runUntil } = simulate([goal, goal], (_, nowMs) => nowMs > 3 * HOUR_MS);
  for (const view of runUntil(3 * HOUR_MS))
    expect(view).toMatchObject({ status: "waiting", reason: "its model is unavailable: 503", seconds: 1 });
  expect(requests.length).toBeLessThanOrEqual(3 * 120 + 6);
  expect([...swarms[0].clones.values()].filter(({ epoch }) => epoch > 0)).toHaveLength(5);
  expect(runUntil(3 * HOUR_MS + 60_000).map(({ status }) => status)).toEqual(["succeeded", "succeeded"]);
});

test("a request that always fails holds up no other clone, is tried ever more rarely, and pauses after outage_time", () => {
  const goal = "limits: {outage_time: 1h, parallel: 2}\nclones: {bad: g, c: {goal: g, count: 20}}";
  const { requests, runUntil } = simulate([goal], (name) => name !== "bad");
  expect(runUntil(120_000)[0]).toMatchObject({ status: "waiting", finished: 20 });
  expect(runUntil(HOUR_MS + 60_000)[0]).toMatchObject({
    status: "paused",
    reason: "its model is unavailable: 503. Its outage_time is 1h",
  });
  expect(requests.length).toBeLessThan(160);
});

test("after outage_time an optional clone fails, and the swarm succeeds", () => {
  const goal = "clones: {bad: {goal: g, optional: true, limits: {outage_time: 0}}, c: g}";
  const [{ status, clones }] = simulate([goal], (name) => name !== "bad").runUntil(60_000);
  expect([status, clones[0].status]).toEqual(["succeeded", "failed"]);
});

test("a clone's own time stands still while it waits, although another clone works", () => {
  const { swarms, runUntil } = simulate(["clones: {a: g, b: g}"], () => false);
  const [swarm] = swarms;
  runUntil(2000);
  applyToLedger(swarm, { type: "released", clone: "b", release: { type: "halted", command: null }, atMs: 2000 });
  applyToLedger(swarm, { type: "placed", clone: "b", epoch: 9, worker: "w", runner: "w", machine: "m", atMs: 2000 });
  const worked = ["a", "b"].map((name) => workedMs(cloneOf(swarm, name), workedMs(swarm, 62_000)));
  expect(worked).toEqual([1000, 61_000]);
});

test("however an endpoint comes and goes, every clone ends once it stays up, and none pauses", () => {
  const phases = fc.array(fc.integer({ min: 1, max: 90 }), { maxLength: 8 });
  const property = fc.property(phases, fc.integer({ min: 1, max: 6 }), (seconds, parallel) => {
    const down = seconds.flatMap((length, at) => Array(at % 2 === 0 ? length : 1 + (length % 3)).fill(at % 2 === 0));
    const goal = `limits: {parallel: ${parallel}}\nclones: {c: {goal: g, count: 12}}`;
    const [view] = simulate([goal], (_, nowMs) => !down[nowMs / 1000]).runUntil((down.length + 200) * 1000);
    expect(view.status).toBe("succeeded");
  });
  fc.assert(property, { numRuns: 30 });
});

test("outage_time bounds a whole list of optional clones, and not each in turn", () => {
  const goal = "limits: {parallel: 2, outage_time: 5m}\nclones: {c: {goal: g, count: 40, optional: true}}";
  const { runUntil } = simulate([goal], () => false);
  expect([runUntil(240_000)[0].finished, runUntil(360_000)[0].finished]).toEqual([0, 40]);
});
