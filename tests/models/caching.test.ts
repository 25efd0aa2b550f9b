import { call, finish, shell, test, using } from "@roslin/testkit";
import { expect } from "vitest";
import { billJob, total } from "../../packages/bench/src/cost/bill.ts";
import { JOBS } from "../../packages/bench/src/cost/jobs.ts";

test.for([{ ...JOBS.siblings, name: "six siblings", goal: JOBS.siblings.goal.replace("50", "6") }, JOBS.waitingLead])(
  "$name: the bill is within 1.15 of its floor",
  { tags: "slow" },
  async (job, { lab }) => {
    const { billed, floor } = total([...(await billJob(lab, job)).values()]);
    expect(billed / floor).toBeLessThan(1.15);
  },
);

test("OpenAI gets one cache key for siblings, and a mark after the text that they share", async ({ lab }) => {
  const model = await lab.model(() => finish());
  await lab.run("models: {m: {id: gpt-5.6-terra, api: responses}}\nmodel: m\nclones: {c: {goal: g, count: 2}}");
  const [first, second] = model.turns.map(({ body }) => [body.prompt_cache_key, body.input[0].content[0]]);
  expect(first).toEqual([
    expect.any(String),
    expect.objectContaining({ prompt_cache_breakpoint: { mode: "explicit" } }),
  ]);
  expect(second).toEqual(first);
});

const isSummary = ({ news }) => news.includes("replaced with notes");
const output = (step) => shell(`echo word-${step}; seq ${step}0000 ${step}2500`);

test("a summary is asked for at the end of the cached request, and from a transcript if that fails", async ({
  lab,
}) => {
  let step = 0;
  const model = await lab.model((turn) => {
    if (turn.tools.length === 0) return { text: "From the transcript" };
    if (isSummary(turn)) return model.turns.filter(isSummary).length === 1 ? { text: "In place" } : shell("touch no");
    if (turn.heard[0].includes("From the transcript")) return finish();
    return { ...output(++step), text: "I have thought about it. ".repeat(100), thinking: "hm" };
  }, "anthropic");
  const { code, view } = await lab.run(using("provider: anthropic, context: 40k"));
  expect([code, view.files]).toEqual([0, []]);
  const at = model.turns.findIndex(isSummary);
  const [before, summary, after] = model.turns.slice(at - 1);
  expect([summary.system, summary.tools, summary.heard.slice(0, -1)]).toEqual([
    before.system,
    before.tools,
    before.heard,
  ]);
  expect(after.heard[0]).toContain("In place");
});

test("turns that are mostly output lose it in one batch, with no request, and it can still be read", async ({
  lab,
}) => {
  const model = await lab.model(({ step, heard, news }) => {
    const file = /Dropped to make room.* are in (\S+)]/.exec(heard[1])?.[1];
    if (!file) return output(step);
    return news.includes("[result]") ? finish(news) : shell(`grep 'result.*word-1$' ${file}`);
  });
  const { clone } = await lab.run(using("context: 100k"));
  expect(clone("lead").result).toContain("word-1");
  expect(lab.said("lead", "compacted")).toEqual([expect.stringContaining("by dropping old output")]);
  expect(model.turns.map(({ step }) => step)).toEqual(model.turns.map((_, at) => at + 1));
});

test("only a clone that waits for others pays for the longer cache", async ({ lab }) => {
  const script = { lead: [call("clone", { name: "kid", goal: "g" }), call("wait"), finish()], kid: [finish()] };
  const model = await lab.model(script, "anthropic");
  await lab.run("goal: g");
  const ttls = (clone) => model.turnsOf(clone).map(({ body }) => body.messages.at(-1).content.at(-1).cache_control.ttl);
  expect([ttls("lead"), ttls("kid")]).toEqual([[undefined, "1h", "1h"], [undefined]]);
});
