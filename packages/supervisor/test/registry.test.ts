import { readGoal } from "@roslin/goal-file";
import { expect, onTestFinished, test, vi } from "vitest";
import { IDLE_MS, SwarmRegistry } from "../src/registry.ts";

test("a swarm that is at rest and unused leaves the memory, stays listed, and is read again when it is wanted", async () => {
  let nowMs = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => nowMs);
  onTestFinished(() => clock.mockRestore());
  const { spec } = readGoal({ file: "g", local: null, text: "goal: g" });
  const created = (name) => ({ type: "created", key: name, name, spec, swarmHost: null, atMs: 1 });
  const ledgers = { old: [created("old"), { type: "rested", summary: {}, atMs: 2 }], busy: [created("busy")] };
  const bus = { ledger: (key) => ({ read: () => structuredClone(ledgers[key]) }) };
  const context = { bus, nodes: { slots: { addSwarm() {}, removeSwarm() {} } }, signal: AbortSignal.abort() };
  const registry = new SwarmRegistry(context, { opened() {} });
  const loadedAfter = (ms) => {
    nowMs += ms;
    registry.unloadIdle();
    return registry.openStates().map(({ name }) => name);
  };
  for (const key of ["old", "busy"]) await registry.byKey(key);
  const listed = registry.summaries();
  expect([loadedAfter(IDLE_MS - 1), loadedAfter(1)]).toEqual([["old", "busy"], ["busy"]]);
  expect([registry.summaries(), registry.updatedAtMs("old")]).toEqual([listed, 2]);
  await registry.byName("old");
  expect(loadedAfter(1)).toEqual(["old", "busy"]);
});
