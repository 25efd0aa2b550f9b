import { keyFor } from "@roslin/system";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Schedules } from "../src/schedules/schedules.ts";
import { requireValidTimes } from "../src/schedules/times.ts";

const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];

/** One schedule in a store that outlasts its supervisors. `tick` starts what is due, and returns how many runs there are. */
async function world(cron, start, timezone = "UTC") {
  const [documents, swarms] = [new Map(), new Map()];
  const store = {
    entries: () => [...documents],
    get: (id) => documents.get(id),
    set: async (id, value) => void documents.set(id, value),
    delete: async (id) => void documents.delete(id),
  };
  const context = { summaryOf: (key) => swarms.get(key) ?? null, hasWorker: () => true, now: () => state.nowMs };
  const state = {
    nowMs: Date.parse(start),
    swarms,
    schedules: new Schedules(store, context),
    restart() {
      state.schedules = new Schedules(store, context);
    },
    async tick({ status = "succeeded", crashes = "never" } = {}) {
      for (const { id, swarm, hasStarted } of await state.schedules.dueRuns(null)) {
        if (crashes === "before") break;
        const summary = {
          swarm,
          status,
          reason: null,
          ended: status === "succeeded" ? "then" : null,
          atMs: state.nowMs,
        };
        if (!hasStarted) swarms.set(keyFor(id), summary);
        if (crashes === "never") await state.schedules.conclude(id);
      }
      if (crashes !== "never") state.restart();
      return swarms.size;
    },
  };
  await state.schedules.add({ key: "k", name: "s", cron, timezone, file: "/g.yaml", machine: null });
  return state;
}

test("whatever crashes, and however the clock is set back, each hour has exactly one run", async () => {
  const move = fc.record({
    minutes: fc.integer({ min: -100, max: 25 }),
    crashes: fc.constantFrom("never", "before", "after"),
  });
  const property = fc.asyncProperty(fc.array(move, { maxLength: 30 }), async (moves) => {
    const state = await world("0 * * * *", "2030-01-01T00:00:30Z");
    let latestMs = state.nowMs;
    for (const { minutes, crashes } of moves) {
      state.nowMs = latestMs + minutes * MINUTE_MS;
      await state.tick({ crashes });
      await state.tick();
      state.nowMs = latestMs = Math.max(latestMs, state.nowMs) + 30 * MINUTE_MS;
      await state.tick({ crashes });
      await state.tick();
    }
    expect(state.swarms.size).toBe(Math.floor((latestMs - Date.parse("2030-01-01T00:00:00Z")) / HOUR_MS));
  });
  await fc.assert(property, { numRuns: 15 });
});

test.for(["2026-03-28T12:00:00Z", "2026-10-24T12:00:00Z"])(
  "02:30 comes once a day where summer time changes after %s",
  async (start) => {
    const state = await world("30 2 * * *", start, "Europe/Berlin");
    for (const endMs = state.nowMs + 2 * DAY_MS; state.nowMs < endMs; state.nowMs += 20 * MINUTE_MS) await state.tick();
    expect(state.swarms.size).toBe(2);
  },
);

test("missed times make one run, and so do those that pass while the last run is unfinished", async () => {
  const state = await world("0 3 * * *", "2030-01-01T00:00:00Z");
  state.nowMs += 10 * DAY_MS;
  expect([await state.tick({ status: "paused" }), await state.tick()]).toEqual([1, 1]);
  state.nowMs += 3 * DAY_MS;
  expect(await state.tick()).toBe(1);
  expect(state.schedules.views()[0].blocked).toMatch(/^it waits for its last run, s-20300111-\w+, which is paused/);

  Object.assign([...state.swarms.values()][0], { status: "stopped", ended: "then" });
  expect([await state.tick(), await state.tick()]).toEqual([2, 2]);
  state.swarms.clear();
  expect(state.schedules.views()[0]).toMatchObject({
    next: "2030-01-14T03:00:00.000Z",
    last: { status: "succeeded" },
    blocked: null,
  });
});

test("a clock that was a year ahead does not silence a schedule for a year", async () => {
  const state = await world("0 3 * * *", "2031-01-01T00:00:00Z");
  state.nowMs = Date.parse("2030-01-01T03:00:01Z");
  expect([await state.tick(), await state.tick()]).toEqual([1, 1]);
});

test.for([
  ["* * *", "UTC", "five, six, or seven"],
  ["61 * * * *", "UTC", "minute: 61"],
  ["0 0 31 2 *", "UTC", "no time in the future"],
  ["2:30", "UTC", "Give minute, hour"],
  ["0 3 * * *", "Mars/Olympus", "is not a time zone"],
])("%s in %s is refused", ([cron, timezone, why]) => {
  expect(() => requireValidTimes({ cron, timezone }, 0)).toThrow(why);
});

test("a run that is removed before it is concluded does not start again", async () => {
  const state = await world("0 3 * * *", "2030-01-01T00:00:00Z");
  state.nowMs += DAY_MS;
  for (const _ of [1, 2]) await state.tick({ status: "running", crashes: "after" });
  state.swarms.clear();
  expect(await state.tick()).toBe(0);
});
