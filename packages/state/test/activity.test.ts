import { formatTokens } from "@roslin/base";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Activity, timeIn } from "../src/activity.ts";

const swarm = { clones: new Map(), pause: null, spent: { tokens: { input: 0, output: 0 }, usd: 0 }, limits: {} };

test("however the ledger and the log are interleaved, a lane accounts for each moment once", () => {
  const step = fc.record({
    kind: fc.constantFrom("model", "command", "waiting", "crash"),
    ms: fc.integer({ min: 1, max: 500 }),
  });
  const property = fc.property(fc.array(step, { maxLength: 30 }), fc.infiniteStream(fc.boolean()), (steps, coins) => {
    const [records, lines, wanted] = [[], [], { model: 0, command: 0, waiting: 0, crash: 0 }];
    let atMs = 1000;
    const record = (event) => records.push({ clone: "a", atMs, ...event });
    record({ type: "placed" });
    for (const [id, { kind, ms }] of steps.entries()) {
      if (kind === "model") record({ type: "reserved", id });
      else if (kind === "command") lines.push({ clone: "a", type: "command", msg: "ls", time: atMs });
      else record({ type: "released", release: { type: kind === "crash" ? "crashed" : "parked" } });
      atMs += ms;
      wanted[kind] += ms;
      if (kind === "model") record({ type: "settled", reservation: id });
      else if (kind === "command") lines.push({ clone: "a", type: "output", msg: "", time: atMs });
      else record({ type: "placed" });
    }
    const activity = new Activity();
    while (records.length + lines.length > 0) {
      if (lines.length === 0 || (records.length > 0 && coins.next().value)) activity.takeRecord(records.shift(), swarm);
      else activity.takeLine(lines.shift());
    }
    const lane = activity.laneOf("a");
    const { model, command, waiting, crash } = wanted;
    const times = ["model", "command", "waiting", "alive"].map((kind) => timeIn(lane, kind, atMs));
    expect(times).toEqual([model, command, waiting + crash, model + command]);
    expect(lane.marks).toHaveLength(steps.filter(({ kind }) => kind === "crash").length);
    expect(activity.doing("a")).toBe(null);
  });
  fc.assert(property);
});

test("a command that was halted does not count until its clone runs again", () => {
  const activity = new Activity();
  activity.takeRecord({ type: "placed", clone: "a", atMs: 0 }, swarm);
  activity.takeLine({ clone: "a", type: "command", msg: "sleep 9", time: 10 });
  expect(activity.doing("a")).toBe("$ sleep 9");
  activity.takeRecord({ type: "released", clone: "a", release: null, atMs: 30 }, swarm);
  expect([timeIn(activity.laneOf("a"), "command", 9000), activity.doing("a")]).toEqual([20, null]);
  activity.takeRecord({ type: "placed", clone: "a", atMs: 8000 }, swarm);
  activity.takeLine({ clone: "a", type: "output", msg: "", time: 8005 });
  expect(timeIn(activity.laneOf("a"), "command", 9000)).toBe(25);
});

test("tokens are given to three figures", () => {
  expect([0, 999, 12_345, 999_600, 5e6].map(formatTokens)).toEqual(["0", "999", "12.3k", "1M", "5M"]);
});
