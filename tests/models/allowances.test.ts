import { finish, gate, httpError, shell, signalProcess, test, until, using } from "@roslin/testkit";
import { expect } from "vitest";

const USAGE = { input: 1000, output: 10 };
const ROOMY = "limits: {tokens: 100M}\ngoal: g";

const echo = (step) => ({ ...shell(`echo ${step}`), usage: USAGE });
const total = ({ tokens }) => tokens.input + tokens.output;

async function ledgerOf(lab) {
  const client = await lab.client();
  const { key } = await client.call("find", { swarm: "test" });
  const records = [];
  for await (const record of client.bus.ledger(key).read()) records.push(record);
  return records;
}

const ofType = (records, wanted) => records.filter(({ type }) => type === wanted);

test("far from its limits a clone reserves once for many steps, and each is still accounted for", async ({ lab }) => {
  await lab.model(({ step }) => (step < 20 ? echo(step) : { ...finish(), usage: USAGE }));
  const { code, view } = await lab.run(ROOMY);
  expect([code, total(view), view.clones[0].steps, view.estimated]).toEqual([0, 20 * 1010, 20, false]);
  expect(ofType(await ledgerOf(lab), "reserved").length).toBeLessThanOrEqual(2);
  const { steps } = JSON.parse((await lab.roslin("export", "test/lead", "--format", "atif")).stdout);
  expect(steps.flatMap(({ metrics }) => metrics?.prompt_tokens ?? [])).toEqual(Array(20).fill(1000));
});

test("a limit that is lowered holds at once, though the clone had an allowance", async ({ lab }) => {
  const reply = gate();
  const model = await lab.model(({ step }) => (step === 4 ? reply.opened.then(() => echo(step)) : echo(step)));
  const run = lab.launch(ROOMY);
  await until(() => model.turns.length === 4);
  await (await lab.client()).call("resume", { id: "lower", swarm: "test", limits: { steps: 5 } });
  await until(async () => ofType(await ledgerOf(lab), "drawn").some(({ keeps }) => keeps));
  reply.open();
  const { code, view } = await run.outcome;
  expect([code, model.turns.length, total(view)]).toEqual([3, 5, 5 * 1010]);
});

test("when one clone is throttled, the others give their allowances back", async ({ lab }) => {
  const [refusal, reply] = [gate(), gate()];
  let isRefused = false;
  const model = await lab.model({
    holder: ({ step }) => (step < 3 ? echo(step) : step === 3 ? reply.opened.then(() => echo(step)) : finish()),
    other: async ({ step }) => {
      if (step === 1) return echo(step);
      if (isRefused) return finish();
      await refusal.opened;
      isRefused = true;
      return httpError(429, "Slow down", { "retry-after": "1" });
    },
  });
  const run = lab.launch("limits: {tokens: 100M}\nclones: {holder: g, other: g}");
  await until(() => model.turnsOf("holder").length === 3);
  refusal.open();
  await until(async () => ofType(await ledgerOf(lab), "drawn").some(({ keeps }) => keeps));
  reply.open();
  expect((await run.outcome).code).toBe(0);
  const last = ofType(await ledgerOf(lab), "reserved").findLast(({ clone }) => clone === "holder");
  expect(last.allowance).toBeUndefined();
});

test.for([
  ["a command", 0],
  ["a request", 1],
])(
  "a worker that is killed in %s is charged what no supervisor had heard of",
  { tags: "own-stack" },
  async ([, lost], { lab }) => {
    const frozen = gate();
    const model = await lab.model(async ({ step }) => {
      if (step === 3) await frozen.opened;
      if (step < 8) return echo(step);
      return lost ? new Promise(() => {}) : { ...shell(lab.sleep), usage: USAGE };
    });
    const run = lab.launch(using("max_output: 2000", ROOMY));
    await until(() => model.turns.length === 3);
    const [[supervisor], [worker]] = [lab.processes("supervisor.js"), lab.processes("worker.js")];
    signalProcess(supervisor.pid, "SIGSTOP");
    frozen.open();
    await until(() => (lost ? model.turns.length === 8 : lab.sleepers() === 1));
    for (const { pid } of [worker, supervisor]) signalProcess(pid, "SIGKILL");

    const { view } = await run.outcome;
    const { each } = ofType(await ledgerOf(lab), "reserved").at(-1).allowance;
    expect([view.clones[0].steps, view.estimated]).toEqual([8 - lost, lost > 0]);
    expect(total(view)).toBe((8 - lost) * 1010 + lost * total(each));
  },
);
