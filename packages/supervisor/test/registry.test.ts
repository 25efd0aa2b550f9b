import { NotReady } from "@roslin/bus";
import { readGoal } from "@roslin/goal-file";
import { expect, onTestFinished, test, vi } from "vitest";
import { answer } from "../src/api.ts";
import { userCalls } from "../src/calls/user.ts";
import { IDLE_MS, SwarmRegistry } from "../src/registry.ts";

const { spec } = readGoal({ file: "g", local: null, text: "goal: g" });
const created = (name) => ({ type: "created", key: name, name, spec, swarmHost: null, atMs: 1 });

function registryOn(bus) {
  const nodes = { live: [], slots: { addSwarm() {}, removeSwarm() {} } };
  return new SwarmRegistry({ bus, nodes, signal: AbortSignal.abort() }, { epoch: 0, opened() {} });
}

test("a swarm that is at rest and unused leaves the memory, stays listed, and is read again when it is wanted", async () => {
  let nowMs = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => nowMs);
  onTestFinished(() => clock.mockRestore());
  const ledgers = { old: [created("old"), { type: "rested", summary: {}, atMs: 2 }], busy: [created("busy")] };
  const registry = registryOn({ ledger: (key) => ({ read: () => structuredClone(ledgers[key]) }) });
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

test("a swarm is found without its ledger, and a call that needs a slow ledger has no effect until it is read", async () => {
  const rested = { type: "rested", summary: { swarm: "long" }, atMs: 2 };
  let finishReading = () => {};
  const read = vi.fn(async function* () {
    await new Promise((resolve) => {
      finishReading = resolve;
    });
    yield* [created("long"), rested];
  });
  const removeSwarm = vi.fn();
  const ledger = () => ({ last: async () => rested, read });
  const registry = registryOn({ swarmKeys: async () => ["long"], ledger, removeSwarm });
  await registry.takeOver();
  const { find, remove } = userCalls(registry);

  expect(await find({ swarm: "lo" })).toEqual({ swarm: "long", key: "long", clone: null });
  expect(read).not.toHaveBeenCalled();

  const overApi = answer("ps", Buffer.from('{"swarm": "long"}'), { registry }, 1e6);
  await vi.waitFor(() => expect(read).toHaveBeenCalled(), 30_000);
  await expect(remove({ swarm: "long" })).rejects.toBeInstanceOf(NotReady);
  finishReading();
  expect(JSON.parse(await overApi)).toMatchObject({ ok: true, swarm: "long" });
  expect(await remove({ swarm: "long" })).toEqual({ swarm: "long", key: "long" });
  expect([read.mock.calls.length, removeSwarm.mock.calls.length]).toEqual([1, 1]);
});
