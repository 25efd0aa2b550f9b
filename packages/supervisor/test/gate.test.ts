import fc from "fast-check";
import { expect, test } from "vitest";
import { Gate } from "../src/rules/gate.ts";

const ANSWERED = { type: "answered" };
const throttled = (retryAfterMs, jitter = 0) => ({ type: "throttled", reason: "429", retryAfterMs, jitter });
const used = (input, output = 0, cached = 0) => ({ input, output, cached });
const sized = (input, output = 0, uncached = undefined) => ({ most: { tokens: used(input, output) }, uncached });

/** A gate whose endpoint has answered once, with `count` requests open. */
function busy(count) {
  const gate = new Gate();
  for (let id = -1; id < count; id++) gate.enter(id, sized(1), 0);
  gate.leave(-1, used(1), ANSWERED, 0);
  return gate;
}

test("however requests come and go, no minute holds more than rpm or tpm, and no moment more than concurrency", () => {
  const move = fc.record({ afterMs: fc.nat(9000), tokens: fc.integer({ min: 1, max: 500 }), ends: fc.boolean() });
  const settings = { rpm: 7, tpm: 1500, concurrency: 3 };
  const property = fc.property(fc.array(move, { maxLength: 200, size: "max" }), (moves) => {
    const [gate, begun, open] = [new Gate(), [], []];
    let nowMs = 0;
    for (const [id, { afterMs, tokens, ends }] of moves.entries()) {
      nowMs += afterMs;
      const ended = ends && open.shift();
      if (ended) gate.leave(ended.id, used(ended.tokens), ANSWERED, nowMs);
      if (gate.check(settings, sized(tokens), nowMs).type !== "open") continue;
      gate.enter(id, sized(tokens), nowMs);
      for (const list of [begun, open]) list.push({ id, tokens, atMs: nowMs });
      const minute = begun.filter(({ atMs }) => nowMs - atMs < 60_000);
      expect(minute.length).toBeLessThanOrEqual(7);
      expect(minute.reduce((sum, use) => sum + use.tokens, 0)).toBeLessThanOrEqual(1500);
      expect(open.length).toBeLessThanOrEqual(3);
    }
    for (const { id, tokens } of open) gate.leave(id, used(tokens), ANSWERED, nowMs);
    expect(gate.check(settings, sized(9999), nowMs + 60_000).type).toBe("open");
  });
  fc.assert(property);
});

test("the first request goes alone, and its refusal bars the others until a person acts", () => {
  const gate = new Gate();
  gate.enter("first", sized(1), 0);
  expect([2999, 3000].map((nowMs) => gate.check({}, sized(1), nowMs).type)).toEqual(["wait", "open"]);
  gate.leave("first", used(0), { type: "misconfigured", reason: "wrong key" }, 100);
  expect(gate.check({}, sized(1), 200)).toEqual({ type: "barred", cause: "setup", reason: "wrong key" });
  gate.unblock();
  expect(gate.check({}, sized(1), 200).type).toBe("open");
});

test("a rush of 429s is one cool-down with jitter, and leaves the concurrency that the provider took", () => {
  const gate = busy(10);
  for (let id = 2; id < 10; id++) gate.leave(id, used(0), throttled(2000, id === 5 ? 1 : 0), 0);
  expect(gate.check({}, sized(1), 2499).why).toContain("limiting requests");
  expect(gate.check({}, sized(1), 2500).why).toBe("it takes 2 at once");

  // After a calm minute, each answer at the full width makes room for one more.
  gate.leave(0, used(1), ANSWERED, 70_000);
  for (const id of ["a", "b"]) gate.enter(id, sized(1), 70_000);
  expect(gate.check({}, sized(1), 70_000).why).toBe("it takes 3 at once");
});

test("with no Retry-After the cool-down doubles, and a very long one counts as an outage", () => {
  const gate = busy(0);
  const waits = [1, 2, 3].map((id) => {
    gate.enter(id, sized(1), 0);
    gate.leave(id, used(0), throttled(null), 0);
    return /for (.*) more/.exec(gate.check({}, sized(1), 0).why)[1];
  });
  expect(waits).toEqual(["1s", "2s", "4s"]);
  gate.enter(4, sized(1), 0);
  gate.leave(4, used(0), throttled(3_600_000), 0);
  expect(gate.check({ name: "g" }, sized(1), 0)).toEqual({
    type: "barred",
    cause: "outage",
    gate: "g",
    reason: "429 (it asks for a wait until 1970-01-01 01:00:00 UTC)",
    waitMs: 3_600_000,
  });
});

test("a reply that was under way does not end a rate limit, and a brief one is no reason for a fallback", () => {
  const gate = busy(2);
  gate.leave(0, used(0), throttled(60_000), 0);
  gate.leave(1, used(1), ANSWERED, 1000);
  expect(gate.check({}, sized(1), 59_999)).toMatchObject({ type: "barred", cause: "throttled" });
  expect([59_999, 60_000, 60_001].map((nowMs) => gate.claimProbe(nowMs))).toEqual([false, true, false]);
});

/** Lets every probe fail, and returns the waits before them in seconds. */
function probeWaits(gate, verdict, tokens, count) {
  let nowMs = 0;
  return Array.from({ length: count }, (_, id) => {
    const { waitMs = 0, cause } = gate.check({}, sized(1), nowMs);
    nowMs += waitMs;
    gate.enter(id, sized(1), nowMs);
    gate.leave(id, used(tokens), verdict, nowMs);
    return cause === "setup" ? cause : waitMs / 1000;
  });
}

const failed = (hasResponded) => ({ type: "failed", reason: "down", retryAfterMs: null, hasResponded });

test.for([
  ["a 503", failed(true), 0, [0, 0, 0, 2, 4, 8, 16, 30, 30]],
  ["a failure that is charged for", failed(true), 5, [0, 0, 0, 2, 4, 8, 16, 32, 64]],
  ["an endpoint that has never responded", failed(false), 0, [0, 0, 0, 2, 4, "setup"]],
])("%s is probed ever more rarely", ([, verdict, tokens, waits]) => {
  expect(probeWaits(new Gate(), verdict, tokens, waits.length)).toEqual(waits);
});

test("an endpoint that has answered a swarm before is waited for, even by a new supervisor", () => {
  const gate = new Gate();
  probeWaits(gate, failed(false), 0, 6);
  expect(gate.check({}, sized(1), 0, true).cause).toBe("outage");
});

test.for([
  [undefined, "wait"],
  [500, "open"],
])("with %s uncached tokens, cache reads and the limit on a reply leave the gate: %s", ([uncached, type]) => {
  const gate = busy(0);
  const large = sized(50_000, 64_000, uncached);
  gate.enter("a", large, 0);
  expect(gate.check({ tpm: 2000 }, large, 0).type).toBe(type);
  gate.leave("a", used(50_000, 100, 49_500), ANSWERED, 0);
  expect(gate.check({ tpm: 2000 }, large, 0).type).toBe(type);
});

test("a gate offers allowances only while it has no reason to count requests", () => {
  const FAILED = { type: "failed", reason: "500", retryAfterMs: null, hasResponded: true };
  const offersAfter = (act, atMs = 0) => {
    const gate = busy(1);
    act(gate);
    return gate.offersAllowances(atMs);
  };
  const fail = (gate, id) => {
    gate.enter(id, sized(1), 0);
    gate.leave(id, used(0), FAILED, 0);
  };
  const limited = (gate) => gate.check({ rpm: 100 }, sized(1), 0);
  const slowed = (gate) => gate.leave(0, used(0), throttled(1000), 0);
  expect(new Gate().offersAllowances(0)).toBe(false);
  expect([offersAfter(limited), offersAfter(limited, 60_000)]).toEqual([false, true]);
  expect([offersAfter(slowed, 60_000), offersAfter(slowed, 61_000)]).toEqual([false, true]);
  expect(offersAfter((gate) => gate.leave(0, used(0), { type: "misconfigured", reason: "401" }, 0))).toBe(false);
  expect(offersAfter((gate) => fail(gate, 1))).toBe(true);
  expect(offersAfter((gate) => [fail(gate, 1), fail(gate, 2)])).toBe(false);
  expect(offersAfter((gate) => [fail(gate, 1), fail(gate, 2), gate.drew(0)])).toBe(true);
});
