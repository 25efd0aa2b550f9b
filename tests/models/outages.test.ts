import { call, finish, freePort, httpError, shell, test, until, using } from "@roslin/testkit";
import { expect } from "vitest";

const DOWN = httpError(503, "down", { "retry-after": "0" });

test("an outage is waited out with no process, by one probe, even through a crash of the supervisor", {
  tags: ["own-stack", "core"],
}, async ({ lab }) => {
  let isOut = true;
  const model = await lab.model(() => (isOut ? DOWN : finish()));
  const run = lab.launch("limits: {parallel: 3}\nclones: {c: {goal: g, count: 5}}");
  const { reason, seconds, clones } = await lab.reaches("waiting");
  expect(reason).toBe("its model is unavailable: openai/scripted answered 503 down");
  expect(clones.map(({ status }) => status)).toEqual(["waiting", "waiting", "waiting", "pending", "pending"]);
  await until(() => lab.cloneProcesses().length === 0);

  const before = model.turns.length;
  await until(() => model.turns.length > before);
  process.kill(lab.processes("supervisor")[0].pid, "SIGKILL");
  await until(() => model.turns.length > before + 1);
  expect((await lab.reaches("waiting")).seconds).toBe(seconds);
  expect((await lab.roslin("ps")).stdout).toContain("503 down");
  isOut = false;
  expect((await run.outcome).code).toBe(0);
});

test("a rate limit that states its end is waited out, and `resume` tries at once", async ({ lab }) => {
  let isOut = true;
  const model = await lab.model(() => (isOut ? httpError(429, "slow down", { "retry-after": "7200" }) : finish()));
  const run = lab.launch("limits: {parallel: 1}\nclones: {c: {goal: g, count: 2}}");
  expect((await lab.reaches("waiting")).reason).toMatch(/429 slow down \(it asks for a wait until \d{4}-.* UTC\)$/);
  expect(model.turns).toHaveLength(1);
  isOut = false;
  await lab.roslin("resume", "test", "--detach");
  expect((await run.outcome).code).toBe(0);
});

test("with an outage_time of 0, 429 for ever pauses the swarm with the reason", async ({ lab }) => {
  let isOut = true;
  const model = await lab.model(() => (isOut ? httpError(429, "slow down", { "retry-after": "0" }) : finish()));
  const { code, view } = await lab.run("limits: {parallel: 1, outage_time: 0}\nclones: {c: {goal: g, count: 3}}");
  expect([code, view.reason, model.turns.length]).toEqual([
    3,
    "its model is unavailable: openai/scripted answered 429 slow down. Its outage_time is 0",
    8,
  ]);
  isOut = false;
  expect((await lab.json("resume", "test")).code).toBe(0);
});

test("an endpoint that has never answered pauses the swarm", { tags: "slow" }, async ({ lab }) => {
  const { code, view } = await lab.run(using(`base_url: "http://127.0.0.1:${await freePort()}/v1"`));
  expect([code, view.reason]).toEqual([3, expect.stringMatching(/ECONNREFUSED.*It has never answered/)]);
});

/** Streams this delta for as long as anyone listens. */
const endlessly = (delta) => ({
  raw(response) {
    const frames = `data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`.repeat(50);
    const send = () => response.destroyed || response.write(frames, () => setImmediate(send));
    response.writeHead(200, { "content-type": "text/event-stream" });
    send();
  },
});

test("a reply that ignores its limit is cut, and charged for what it sent", async ({ lab }) => {
  await lab.model(() => endlessly({ content: "and so on, and so forth " }));
  const { code, view } = await lab.run("goal: g\nlimits: {tokens: 20000}");
  expect([code, view.estimated]).toEqual([3, true]);
  expect(view.tokens.output).toBeGreaterThan(10_000);
  expect(view.tokens.input + view.tokens.output).toBeLessThan(20_000 * 1.15);
});

test("a reply of empty chunks without end is dropped, and tried again", async ({ lab }) => {
  const model = await lab.model(() => (model.turns.length === 1 ? endlessly({}) : finish()));
  expect((await lab.run("goal: g")).code).toBe(0);
  expect(lab.said("lead").join()).toContain("sent only empty chunks");
});

test("a clone whose spawn was refused, and that waits, is told that it waits for nothing", async ({ lab }) => {
  const spawn = (name) => call("clone", { name, goal: "g" });
  await lab.model({ lead: [spawn("lead"), call("wait"), ({ news }) => shell(`echo '${news}' > told`), finish()] });
  expect((await lab.run("goal: g")).code).toBe(0);
  expect(lab.read("told")).toContain("You are waiting for nothing");
});
