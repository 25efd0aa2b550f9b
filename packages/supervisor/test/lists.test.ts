import { readGoal } from "@roslin/goal-file";
import { applyToLedger, cloneOf, predecessorReports, predictTotal, resultsOf, viewSwarm } from "@roslin/state";
import fc from "fast-check";
import { expect, test } from "vitest";
import { assignmentOf, sandboxConfigOf } from "../src/assignment.ts";
import { CloneIndex } from "../src/rules/clone-index.ts";
import { decide } from "../src/rules/decide.ts";
import { afterExit } from "../src/rules/endings.ts";
import { chooseNodes } from "../src/rules/node-choice.ts";
import { revisions } from "../src/rules/revision.ts";
import { asGiven, NODES } from "./nodes.ts";

const STAGES = `
  review: {each: {from: fix}, goal: "Review \${{ item.id }} \${{ result }}"}
  report: {after: review, goal: g}`;

const read = (text, overrides = {}) => readGoal({ file: "g", local: null, text, overrides }).spec;
const created = (text, swarmHost = "w") =>
  applyToLedger(null, { type: "created", key: "k", name: "s", spec: read(text), swarmHost, atMs: 0 });
const names = (clones) => [...clones].map(({ spec }) => spec.name).sort();
const fromRows = (rows, overrides) =>
  read(
    `limits: {parallel: 2}\nclones:\n  fix: {each: {items: ${JSON.stringify(rows)}, key: id}, goal: g}${STAGES}`,
    overrides,
  );
const FROM_PLAN = read(
  `limits: {parallel: 2}\nclones:\n  plan: g\n  fix: {each: {from: plan, key: id}, goal: g}${STAGES}`,
);

/** A ledger that the real rules drive. Its index is held to one that is made afresh. */
function simulation(spec) {
  const records = [{ type: "created", key: "k", name: "s", spec, swarmHost: "w", atMs: 0 }];
  const swarm = applyToLedger(null, structuredClone(records[0]));
  const index = new CloneIndex(swarm);
  const commit = (...events) => {
    for (const event of events) {
      records.push({ ...event, atMs: records.length * 100 });
      index.note(applyToLedger(swarm, structuredClone(records.at(-1))) && records.at(-1));
    }
    const fresh = new CloneIndex(swarm);
    expect([names(index.current()), names(index.backlog())]).toEqual([names(fresh.current()), names(fresh.backlog())]);
  };
  const running = () => {
    for (let events = decide(index, NODES, asGiven, 0); events.length > 0; events = decide(index, NODES, asGiven, 0))
      commit(...events);
    return [...swarm.clones.values()].filter(({ placement }) => placement);
  };
  const end = (clone, status, result) => {
    const departure = { type: "ended", outcome: { status, result, reason: null, checked: false } };
    const last = { type: "left", epoch: clone.epoch, cursor: clone.mail.length, departure };
    commit(...afterExit(swarm, clone, last, null, 0), { type: "sandboxed", clone: clone.spec.name, state: "none" });
  };
  /** Runs until nothing can. A row whose `v` is "bad" fails in `fix`. Returns the clones that ran. */
  const run = (rows, choose = () => 0) => {
    const ran = [];
    for (let all = running(); all.length > 0; all = running()) {
      const clone = all[choose() % all.length];
      const { name, item, member, lists } = clone.spec;
      if (lists) {
        const items = rows.map((row) => ({ text: JSON.stringify(row), isRow: true, key: row.id }));
        commit({ type: "listed", id: `list ${clone.round}`, group: name, items, leftOut: 0 });
      }
      const { id, v } = JSON.parse(item) ?? {};
      if (member) ran.push(`${member.group} ${id}`);
      if (member?.group === "review") expect(clone.spec.goals).toEqual([`Review ${id} did ${v}`]);
      end(clone, member?.group === "fix" && v === "bad" ? "failed" : "succeeded", `did ${v}`);
    }
    return ran;
  };
  return { swarm, records, commit, run };
}

const list = fc.uniqueArray(fc.record({ id: fc.constantFrom(..."abcdef"), v: fc.constantFrom("x", "y", "bad") }), {
  selector: ({ id }) => id,
  minLength: 1,
});

test.each(["the goal file", "a planner"])("as the list of %s changes, only new and changed items run", (source) => {
  const property = fc.property(
    fc.array(list, { minLength: 2, maxLength: 5 }),
    fc.infiniteStream(fc.nat()),
    (lists, order) => {
      const isPlanned = source === "a planner";
      const { swarm, records, commit, run } = simulation(isPlanned ? FROM_PLAN : fromRows(lists[0]));
      const [done, nameOf] = [new Map(), new Map()];
      let before = [];
      for (const [at, rows] of lists.entries()) {
        if (at > 0 && isPlanned) commit({ type: "reopened", clone: "plan", why: "retry" });
        else if (at > 0) commit(...revisions(swarm, null, { type: "file", spec: fromRows(rows), blobs: {} }));
        const ran = run(rows, () => order.next().value);

        // An item that failed is tried again if it has been away.
        const due = rows.filter(({ id, v }) => done.get(id) !== v || (v === "bad" && !before.includes(id)));
        const expected = due.flatMap(({ id, v }) => (v === "bad" ? [`fix ${id}`] : [`fix ${id}`, `review ${id}`]));
        expect(ran.sort()).toEqual(expected.sort());
        const table = resultsOf(swarm, null).rows;
        expect(table.map(({ id, status }) => [id, status])).toEqual(
          rows.map(({ id, v }) => [id, v === "bad" ? "failed" : "succeeded"]),
        );
        for (const { id, clone } of resultsOf(swarm, "fix").rows) {
          expect(clone).toBe(nameOf.get(id) ?? clone);
          nameOf.set(id, clone);
        }
        expect(new Set(nameOf.values()).size).toBe(nameOf.size);
        expect(swarm.unfinished).toBe(0);
        for (const { id, v } of rows) done.set(id, v);
        before = rows.map(({ id }) => id);
      }
      expect(viewSwarm(records.reduce(applyToLedger, null), 0)).toEqual(viewSwarm(swarm, 0));
    },
  );
  fc.assert(property, { numRuns: 60 });
});

test("an item moves on before the rest of its list begins, and a clone after the stage waits for all of it", () => {
  const rows = [..."abcde"].map((id) => ({ id, v: id === "e" ? "bad" : "x" }));
  const { swarm, run } = simulation(fromRows(rows));
  const ran = run(rows);
  expect(ran.indexOf("review a")).toBeLessThan(ran.indexOf("fix e"));
  expect(cloneOf(swarm, "review-5").outcome.reason).toBe("it starts after fix-5, which did not succeed");
  expect(cloneOf(swarm, "report").outcome.status).toBe("skipped");
});

test("a stage's old success does not let a later clone start, once its item has failed before it", () => {
  const { swarm, commit, run } = simulation(fromRows([{ id: "a", v: "x" }]));
  run([]);
  const again = (clone) => ({ type: "reopened", clone, why: "retry" });
  const outcome = { status: "failed", result: null, reason: "r", checked: false };
  commit(again("fix-1"), again("report"), { type: "ended", clone: "fix-1", round: 2, cursor: 0, outcome });
  run([]);
  expect(cloneOf(swarm, "report").outcome.reason).toBe("it starts after fix-1, which did not succeed");
});

test("an item of one long list is not sent all the results of another", () => {
  const swarm = created("clones: {a: {count: 101, goal: g}, b: {count: 2, after: a, goal: g}, c: {after: a, goal: g}}");
  const outcome = { status: "succeeded", result: "r", reason: null, checked: false };
  for (const clone of swarm.groups.get("a").members.keys())
    applyToLedger(swarm, { type: "ended", clone, round: 1, cursor: 0, outcome, atMs: 0 });
  expect(["b-1", "c"].map((name) => predecessorReports(swarm, cloneOf(swarm, name)).length)).toEqual([1, 101]);
});

test("a lister leaves the base's check to a clone that has run its setup", () => {
  const swarm = created("workspace: {mode: isolated, check: c}\nclones: {plan: g, fix: {each: {from: plan}, goal: g}}");
  expect(["plan", "fix"].map((name) => assignmentOf(swarm, cloneOf(swarm, name)).checksBase)).toEqual([true, false]);
});

test("a variable that the goal sets is not replaced by a field of an item", () => {
  const swarm = created("vars: {ITEM_ID: mine}\nclones: {a: {each: [{id: 1, v: 2}], goal: g}}");
  const { env, itemEnv } = sandboxConfigOf(swarm, cloneOf(swarm, "a-1"));
  expect({ ...env, ...itemEnv }).toMatchObject({ ITEM_ID: "mine", ITEM_V: "2" });
});

test("a shared workspace goes to a machine that has the labels of a list that is yet to be read", () => {
  const swarm = created("clones: {plan: g, fix: {each: {from: plan}, on: gpu, goal: g}}", null);
  const nodes = [[], ["gpu"]].flatMap((labels, at) =>
    NODES.map((node) => ({
      ...node,
      name: `w${at}`,
      machine: `m${at}`,
      labels,
      accepts: [],
      models: ["default"],
      sandboxes: ["bwrap"],
    })),
  );
  expect(chooseNodes(swarm, cloneOf(swarm, "plan"), nodes, null).runner.machine).toBe("m1");
});

test("a sample takes its items through every stage, and then pauses", () => {
  const rows = [..."abcde"].map((id) => ({ id, v: "x" }));
  const { swarm, commit, run } = simulation(fromRows(rows, { sample: 2 }));
  expect(run(rows).sort()).toEqual(["fix a", "fix b", "review a", "review b"]);
  expect(viewSwarm(swarm, 0)).toMatchObject({ status: "paused", forecast: { sampled: 2, left: 3 } });
  commit({ type: "resumed", id: "r", swarmHost: "w", sample: null });
  expect(run(rows)).toHaveLength(6);
  expect(viewSwarm(swarm, 0)).toMatchObject({ status: "succeeded", forecast: null });
});

test("a forecast's range holds the true total in most trials, though costs are skewed", () => {
  const uniform = fc.sample(fc.noBias(fc.integer({ min: 1, max: 1e6 })), { numRuns: 400 * 105, seed: 1 });
  const costs = uniform.map((each) => 1 - Math.log(each / 1e6));
  const hits = Array.from({ length: 400 }, (_, trial) => {
    const all = costs.slice(trial * 105, (trial + 1) * 105);
    const [{ low, high }, total] = [predictTotal(all.slice(0, 5), 100), all.slice(5).reduce((a, b) => a + b)];
    return low <= total && total <= high;
  });
  expect(hits.filter(Boolean).length / 400).toBeGreaterThan(0.85);
  expect(predictTotal([2, 2, 2, 2, 2], 100)).toEqual({
    low: expect.closeTo(151, 0),
    likely: 200,
    high: expect.closeTo(249, 0),
  });
});
