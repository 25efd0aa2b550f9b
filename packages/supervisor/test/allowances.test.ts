import { readGoal } from "@roslin/goal-file";
import { NOTHING_SPENT } from "@roslin/protocol";
import { applyToLedger, cloneOf } from "@roslin/state";
import fc from "fast-check";
import { expect, test } from "vitest";
import { HeldAllowance } from "../../agent-worker/src/model/allowance.ts";
import { AdmissionQueues } from "../src/admission-queues.ts";
import { admit, budgetOf } from "../src/rules/admission.ts";
import { afterLoss, drawnEvents } from "../src/rules/allowances.ts";
import { CloneIndex } from "../src/rules/clone-index.ts";
import { decide } from "../src/rules/decide.ts";
import { asGiven, NODES } from "./nodes.ts";

const NAMES = ["a", "b", "c"];
const JOURNAL = { position: 0, count: 0, digest: "" };

const tokens = (input, output) => ({ tokens: { input, output, cached: 0 }, usd: 0, unpriced: true, estimated: false });
const total = ({ tokens }) => tokens.input + tokens.output;
const quoteOf = (input) => ({ most: tokens(input, 100), least: tokens(input, 10), minOutput: 50 });

function running(limits, own = "{}") {
  const text = `limits: ${limits}\nclones: {a: {goal: g, limits: ${own}}, b: g, c: g}`;
  const { spec } = readGoal({ file: "g", local: null, text });
  const swarm = applyToLedger(null, { type: "created", key: "k", name: "s", spec, swarmHost: "w", atMs: 0 });
  const commit = (...events) => {
    for (const event of events) applyToLedger(swarm, { ...event, atMs: 0 });
  };
  commit(...NAMES.map((clone) => ({ type: "placed", clone, epoch: 1, worker: "w", runner: "w" })));
  const reserve = (id, clone, { most, allowance }) =>
    commit({ type: "reserved", id, clone, worker: "w", gate: "g", most, allowance });
  return { swarm, commit, reserve };
}

/**
 * Clones that draw on allowances, and report when they please. Beside their ledger there is an exact one, in which every
 * request is reserved and settled on its own.
 */
function simulation(limit) {
  const [real, exact] = [1, 2].map(() => running(`{tokens: ${limit}, steps: 40}`, `{tokens: ${limit / 2}}`));
  const clones = NAMES.map((name) => ({ name, step: 1, held: null, open: null }));
  const counts = { ids: 0, draws: 0, recalls: 0 };
  const report = ({ held }) => {
    const news = held?.news();
    if (news) real.commit(...drawnEvents(real.swarm, [news, news]));
    return news;
  };
  const giveBack = (clone) => {
    const { reservation } = report(clone);
    real.commit({ type: "settled", reservation, spent: NOTHING_SPENT, step: null });
    clone.held = null;
  };
  const ask = (clone, quote) => {
    const admission = admit(real.swarm, cloneOf(real.swarm, clone.name), clone.step, { ...quote, journal: JOURNAL }, 0);
    if (admission.type !== "recall") return admission;
    counts.recalls += 1;
    for (const holder of clones.filter(({ held }) => admission.reservations.includes(held?.id))) {
      holder.held.isRecalled = true;
      if (holder.held.isIdle) giveBack(holder);
      else report(holder);
    }
    return ask(clone, quote);
  };
  const decision = ({ type, most, pause }) => ({ type, most, pause });

  const request = (clone, input) => {
    const [id, quote] = [`r${++counts.ids}`, quoteOf(input)];
    const isCovered = clone.held?.covers("g", quote.most);
    if (clone.held && !isCovered) giveBack(clone);
    const admission = isCovered ? { type: "granted", most: quote.most } : ask(clone, quote);
    const wanted = admit(exact.swarm, cloneOf(exact.swarm, clone.name), clone.step, quote, 0);
    expect(decision(admission)).toEqual(decision(wanted));
    if (admission.type !== "granted") return;
    exact.reserve(id, clone.name, wanted);
    if (!isCovered) real.reserve(id, clone.name, admission);
    if (admission.allowance) clone.held = new HeldAllowance(id, "g", admission.allowance, 0, performance.now());
    clone.held?.begin(admission.most);
    clone.open = { id, most: admission.most.tokens };
  };
  const reply = (clone, output) => {
    const { open, held, name } = clone;
    const spent = tokens(open.most.input, Math.min(output, open.most.output));
    const settled = { type: "settled", reservation: open.id, spent, step: clone.step++ };
    clone.open = null;
    exact.commit(settled);
    const goesOn = held?.draw(settled.step, spent);
    counts.draws += Number(Boolean(goesOn));
    if (!held) real.commit(settled);
    else if (!goesOn) giveBack(clone);
    const lowIn = ({ swarm }) => budgetOf(swarm, cloneOf(swarm, name), spent, 0).low;
    expect(goesOn ? [] : lowIn(real)).toEqual(lowIn(exact));
  };
  const move = ({ who, input, output, reports }) => {
    const clone = clones[who];
    if (clone.open) reply(clone, output);
    else request(clone, input);
    if (reports === "acknowledged") clone.held?.acknowledge(report(clone));
    if (reports === "unacknowledged") report(clone);
  };
  const finish = () => {
    for (const clone of clones) if (clone.open) reply(clone, 0);
    for (const clone of clones) if (clone.held) giveBack(clone);
  };
  return { real, exact, counts, move, finish };
}

test("with allowances, every grant, wait, refusal and warning is what it would be without them", () => {
  const move = fc.record({
    who: fc.nat(2),
    input: fc.integer({ min: 50, max: 400 }),
    output: fc.nat(100),
    reports: fc.constantFrom("no", "no", "no", "acknowledged", "unacknowledged"),
  });
  const limit = fc.integer({ min: 1, max: 30 }).map((count) => count * 1000);
  const seen = { draws: 0, recalls: 0 };
  const property = fc.property(limit, fc.array(move, { maxLength: 300, size: "max" }), (limit, script) => {
    const { real, exact, counts, move, finish } = simulation(limit);
    script.forEach(move);
    finish();
    const outcomeIn = ({ swarm }) => [...swarm.clones.values()].map(({ spent, steps }) => ({ spent, steps }));
    expect(outcomeIn(real)).toEqual(outcomeIn(exact));
    expect(total(real.swarm.spent)).toBeLessThanOrEqual(limit);
    expect(real.swarm.reservations.size).toBe(0);
    seen.draws += counts.draws;
    seen.recalls += counts.recalls;
  });
  fc.assert(property, { numRuns: 60 });
  expect(Math.min(seen.draws, seen.recalls)).toBeGreaterThan(0);
});

test.for([
  ["a command", { type: "intended" }, 3, 0],
  ["a tool call", { type: "replied", tasks: [{}] }, 3, 0],
  ["a request", { type: "done" }, 3, 250],
  ["a request after a faulty reply", { type: "replied", tasks: [] }, 3, 250],
  ["its first request, before the journal showed that", { type: "intended" }, 0, 250],
])("a worker that is lost in %s is charged its draws, and no more than one request", ([, last, count, more]) => {
  const { swarm, commit, reserve } = running("{tokens: 1M}");
  const admission = admit(swarm, cloneOf(swarm, "a"), 1, { ...quoteOf(100), journal: JOURNAL }, 0);
  reserve("r", "a", admission);
  const news = Array.from({ length: count }, (_, at) => ({
    reservation: "r",
    draws: [{ number: at + 1, step: at + 1, spent: tokens(100, 10) }],
  }));
  commit(...drawnEvents(swarm, news.slice(0, 1)));
  expect(decide(new CloneIndex(swarm), [], asGiven, 0).filter(({ type }) => type === "settled")).toEqual([]);

  commit(...afterLoss(swarm, "r", news, last), { type: "released", clone: "a", release: null });
  commit(...decide(new CloneIndex(swarm), NODES, asGiven, 0));
  expect([total(swarm.spent), swarm.spent.estimated, cloneOf(swarm, "a").steps]).toEqual([
    110 * count + more,
    more > 0,
    count,
  ]);
  expect(swarm.reservations.size).toBe(0);
});

test("an allowance ends before a warning of steps or time is due", () => {
  const { swarm } = running("{tokens: 1M, steps: 40, time: 100s}");
  const allowanceAt = (step, nowMs) =>
    admit(swarm, cloneOf(swarm, "a"), step, { ...quoteOf(100), journal: JOURNAL }, nowMs).allowance;
  expect(allowanceAt(1, 30_000)).toMatchObject({ lastStep: 35, forMs: 50_000 });
  expect([allowanceAt(35, 0), allowanceAt(1, 80_000)]).toEqual([undefined, undefined]);
});

test("after a takeover, an open request still counts towards tpm only for its uncached input", () => {
  const { swarm, commit } = running("{tokens: 1M}");
  commit({ type: "reserved", id: "r", clone: "a", worker: "w", gate: "g", most: tokens(900, 100), uncached: 10 });
  const queues = new AdmissionQueues({ recall() {} });
  queues.adopt(swarm);
  const check = (input) => queues.gate("g").check({ tpm: 100 }, { most: tokens(input, 0) }, Date.now() + 5000).type;
  expect([check(90), check(91)]).toEqual(["open", "wait"]);
});
