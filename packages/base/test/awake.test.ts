import { afterEach, expect, test, vi } from "vitest";

let loads = 0;

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

/** Loads the module afresh, with timers that the test advances. A freeze makes every timer due at once. */
async function setUp() {
  const base = await import(/* @vite-ignore */ `${import.meta.dirname}/../src/awake.ts?${++loads}`);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "Date"] });
  let frozenAt = null;
  vi.spyOn(performance, "now").mockImplementation(() => frozenAt ?? Date.now());
  const freeze = (ms) => {
    frozenAt = Date.now() + ms;
    vi.advanceTimersByTime(ms);
    frozenAt = null;
  };
  return { ...base, freeze, run: vi.advanceTimersByTime };
}

test("a timeout counts the time before and after a freeze, and not the freeze", async () => {
  const { setAwakeTimeout, freeze, run } = await setUp();
  const fired = vi.fn();
  setAwakeTimeout(fired, 10_000);
  run(6000);
  freeze(60_000);
  run(3500);
  expect(fired).not.toHaveBeenCalled();
  run(500);
  expect(fired).toHaveBeenCalledOnce();
});

test("a timeout can be started again or cleared, and may be longer than a timer can", async () => {
  const { setAwakeTimeout, run } = await setUp();
  const fired = [];
  const start = (name, ms) => setAwakeTimeout(() => fired.push(name), ms);
  const [refreshed, cleared] = [start("refreshed", 1000), start("cleared", 1000), start("endless", Infinity)];
  run(900);
  for (const each of [refreshed, cleared]) each.refresh();
  run(900);
  cleared.clear();
  expect(fired).toEqual([]);
  run(100);
  expect(fired).toEqual(["refreshed"]);
});
