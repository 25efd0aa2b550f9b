import { setTimeout } from "node:timers/promises";
import { call, finish, gate, httpError, shell, test, together, until, using } from "@roslin/testkit";
import { expect } from "vitest";

test("a limit pauses with the work kept, and prints the command that goes on", async ({ lab }) => {
  const model = await lab.model({ lead: [shell("echo x >> n"), shell("echo x >> n"), finish()] });
  const paused = await lab.run("goal: g\nlimits: {steps: 2}");
  expect(paused.code).toBe(3);
  expect(paused.view).toMatchObject({
    reason: "lead has used its 2 steps",
    resume: "roslin resume test --limit steps=4",
  });
  expect((await lab.json(...paused.view.resume.split(" ").slice(1))).code).toBe(0);
  expect([lab.read("n"), model.turns.length]).toEqual(["x\nx\n", 3]);
});

test("dollars are reserved before they are spent, so clones at once stay within the limit", async ({ lab }) => {
  await lab.model(() => ({ ...shell("sleep 0"), usage: { input: 900, output: 1000 } }));
  const { code, view } = await lab.run(`
models: {priced: {id: scripted, max_output: 1000, price: {input: 0, output: 100}}}
model: priced
limits: {usd: $0.55}
clones: {c: {goal: g, count: 4}}`);
  expect(code).toBe(3);
  expect(view.usd).toBeCloseTo(0.5);
  expect((await lab.run("goal: g\nlimits: {usd: 1}", "--name", "other")).view.error.message).toContain(
    "price of openai/scripted is unknown",
  );
});

test("the time limit pauses a swarm in the middle of a command", async ({ lab }) => {
  const { code, view } = await lab.run("commands: [sleep 600]\nlimits: {time: 1s}");
  expect([code, view.resume]).toEqual([3, "roslin resume test --limit time=2s"]);
});

test("clones wait for reserved tokens to come back, and a reply is held to what is left", async ({ lab }) => {
  const model = await lab.model(() => finish());
  const { code } = await lab.run("limits: {tokens: 6000}\nclones: {c: {goal: g, count: 4}}");
  expect(code).toBe(0);
  const limits = model.turns.map(({ body }) => body.max_tokens);
  expect(limits.map((limit) => limits[0] - limit)).toEqual([0, 110, 220, 330]);
  expect(limits[0]).toBeLessThan(5200);
});

test("children draw on their subtree's budget, and a paused child is reported to its parent", async ({ lab }) => {
  const model = await lab.model({
    boss: ({ step, news }) =>
      step === 1 ? call("clone", { name: "child", goal: "g" }) : news.includes("succeeded") ? finish() : call("wait"),
    child: [shell("true"), shell("echo"), shell("echo 1"), shell("echo 2"), shell("echo 3"), finish()],
    free: finish(),
  });
  const paused = await lab.run("clones:\n  free: g\n  boss: {goal: g, limits: {steps: 4}}");
  expect([paused.code, paused.clone("free").status]).toEqual([3, "succeeded"]);
  expect(model.turnsOf("boss")[2].news).toContain(
    "child is paused until the user resumes it: child has used its 4 steps",
  );

  const short = await lab.json("resume", "test/boss", "--limit", "steps=9", "--limit", "tokens=1500");
  expect(short.view.reason).toMatch(/^770 tokens of boss's limit of 1,500 tokens are used/);
  expect((await lab.json(...short.view.resume.split(" ").slice(1))).code).toBe(0);
});

test("a subtree's time limit halts its command, and leaves the others alone", async ({ lab }) => {
  const run = lab.launch(`
clones:
  slow: {commands: ["touch began; test -e go || sleep 600"], limits: {time: 3s}}
  other: {commands: ["until [ -e go ]; do sleep 0.05; done"]}`);
  await lab.reaches("paused", "test/slow");
  lab.write("workspace/go", "");
  const { code, view, clone } = await run.outcome;
  expect([code, clone("other").status, view.resume]).toEqual([
    3,
    "succeeded",
    "roslin resume test/slow --limit time=6s",
  ]);
  expect((await lab.json("resume", "test/slow", "--limit", "time=1h")).code).toBe(0);
});

test("a clone is told once when little is left", async ({ lab }) => {
  const model = await lab.model(({ step }) => (step < 10 ? shell(`echo ${step}`) : finish()));
  await lab.run("goal: g\nlimits: {steps: 10, tokens: 1M}");
  const told = model.turns.filter(({ news }) => news.includes("near a limit"));
  expect(told.map(({ step, news }) => [step, /Left to spend: .*tokens/.exec(news)[0]])).toEqual([
    [9, "Left to spend: 2 steps, 999,120 tokens"],
  ]);
});

test("prices come from the library, and count cached tokens at their own rates", async ({ lab }) => {
  const usage = { input: 10_000, cached: 6000, written: 3000, output: 1000 };
  await lab.model(() => ({ ...finish(), usage }), "anthropic");
  // $3 a million in, $0.30 from the cache, $3.75 into it, and $15 out.
  const listed = await lab.run("goal: g\nmodel: anthropic/claude-sonnet-4-5\nlimits: {usd: 1}");
  expect(listed.view.usd).toBeCloseTo(0.003 + 0.0018 + 0.01125 + 0.015, 8);
  const own = await lab.run(
    using("provider: anthropic, price: {input: 1, cached: 0, cache_write: 2, output: 10}", "goal: g"),
    "--name",
    "own",
  );
  expect(own.view.usd).toBeCloseTo(0.001 + 0.006 + 0.01, 8);
  expect((await lab.run("goal: g", "--name", "unknown")).view).toMatchObject({ usd: null, tokens: { cached: 6000 } });
});

test("a provider that takes two at once and sends Retry-After fails nobody", async ({ lab }) => {
  let [open, refused] = [0, 0];
  const crowded = gate();
  const model = await lab.model(async ({ step }) => {
    if (open === 2) {
      refused += 1;
      crowded.open();
      return httpError(429, "two at once", { "retry-after": "0.2" });
    }
    open += 1;
    await crowded.opened.then(() => setTimeout(50));
    open -= 1;
    return step < 3 ? shell(`echo ${step}`) : finish();
  });
  const { code, view } = await lab.run("clones: {c: {goal: g, count: 10}}");
  expect([code, model.turns.length - refused, view.tokens.input]).toEqual([0, 30, 3000]);
  // Up to eight in the first rush, and then one for each try at a third.
  expect(refused).toBeLessThanOrEqual(8 + 4);
});

test("concurrency holds across swarms that have workers of their own", { tags: "own-stack" }, async ({ lab }) => {
  let [open, most] = [0, 0];
  const queued = gate();
  await lab.model(async () => {
    most = Math.max(most, ++open);
    await queued.opened;
    open -= 1;
    return finish();
  });
  const goal = using("concurrency: 2", "clones: {c: {goal: g, count: 3}}");
  const runs = [lab.launch(goal), lab.launch(goal, "--name", "other")];
  await until(() => open === 2 && runs.every(({ output }) => output.stderr.includes("it takes 2 at once")));
  queued.open();
  for (const run of runs) expect((await run.outcome).code).toBe(0);
  expect(most).toBe(2);
});

test.for(["rpm: 2", "tpm: 2500, max_output: 20"])(
  "%s holds the next request back, and says so",
  async (setting, { lab }) => {
    const model = await lab.model(({ step }) => ({
      ...shell(`echo ${step}`),
      usage: { input: step === 1 ? 10 : 2000, output: 10 },
    }));
    const run = lab.launch(using(setting, "goal: g\nlimits: {clones: 0}"));
    await until(() => run.output.stderr.includes(`waiting for openai/scripted: its ${setting.slice(0, 3)} is`));
    expect(model.turns).toHaveLength(2);
    await lab.roslin("stop", "test");
    expect((await run.outcome).code).toBe(1);
  },
);

test.for([
  ["the same call", () => shell("no-such-program"), 6],
  ["two alternating calls", ({ step }) => shell(step % 2 ? "ls" : "pwd"), 12],
  ["the same call with changing output", () => shell("echo x >> n; wc -l n"), 24],
  ["empty replies", () => ({}), 6],
  ["calls that the server cannot read", () => httpError(400, "no", {}, "tool_use_failed"), 6],
])("%s: a clone is warned, then paused as stuck, and goes on when told", async ([, reply, steps], { lab }) => {
  const model = await lab.model((turn) => (turn.news.includes("Try this") ? finish() : reply(turn)));
  const { code, view } = await lab.run("goal: g");
  expect([code, view.reason, model.turns.length]).toEqual([3, expect.stringContaining("lead: it is stuck"), steps]);
  expect(model.turns.findIndex(({ news }) => news.includes("you will be paused"))).toBe(steps / 2);
  await lab.roslin("tell", "test", "Try this");
  expect((await lab.json("resume", "test")).code).toBe(0);
});

test("two clones that thank each other are paused as stuck", async ({ lab }) => {
  await lab.model(({ clone, step }) =>
    together(call("send", { to: clone === "a" ? "b" : "a", text: `Thanks ${step}!` }), call("wait")),
  );
  const { code, view } = await lab.run("clones: {a: g, b: g}\nlimits: {repeats: 3}");
  expect([code, view.reason]).toEqual([
    3,
    expect.stringContaining("sent one clone 6 messages with no work between them"),
  ]);
});

test("real waits are not repeats", async ({ lab }) => {
  const polling =
    (reply) =>
    ({ step }) =>
      step === 1 ? shell("sleep 600", 0) : step < 6 ? reply : finish();
  await lab.model({
    a: polling(call("job", { wait: 1 })),
    b: polling(call("wait", { seconds: 1 })),
    c: polling(shell("sleep 1; ls")),
  });
  const { code, stderr } = await lab.run("clones: {a: g, b: g, c: g}\nlimits: {repeats: 3}");
  expect([code, stderr.includes("stuck")]).toEqual([0, false]);
});

test("a dollar limit holds after requests that had no price", async ({ lab }) => {
  await lab.model(({ step }) => ({ ...shell(`echo ${step}`), usage: { input: 1, output: 1000 } }));
  await lab.run(
    "models: {dear: {id: scripted, max_output: 1000, price: {input: 0, output: 400}}}\ngoal: g\nlimits: {steps: 1}",
  );
  const { view } = await lab.json("resume", "test", "--model", "dear", "--limit", "usd=1", "--limit", "steps=50");
  expect([view.clones[0].steps, view.usd, view.reason]).toEqual([
    3,
    null,
    expect.stringContaining("$0.8 of the limit of $1"),
  ]);
});

test("a child whose model cannot be had fails, and its superior is told why", async ({ lab }) => {
  await lab.model({
    lead: [call("clone", { name: "c", goal: "g", model: "keyless" }), call("wait"), ({ news }) => finish(news)],
  });
  const { code, clone } = await lab.run("models: {keyless: {id: x, api_key_env: NO_SUCH_KEY}}\ngoal: g");
  expect([code, clone("lead").result]).toEqual([0, expect.stringContaining("Export NO_SUCH_KEY")]);
});

test("a clone that is given the same work round after round is not stuck", async ({ lab }) => {
  const again = (step) => together(shell(`echo ${step}`), call("send", { to: "tester", text: "again" }), call("wait"));
  await lab.model({
    lead: ({ step }) =>
      step === 1
        ? together(call("clone", { name: "tester", goal: "g" }), call("wait"))
        : step < 6
          ? again(step)
          : finish(),
    tester: ({ step }) => (step % 2 ? shell("echo OK") : finish()),
  });
  const { code, stderr, clone } = await lab.run("goal: g\nlimits: {repeats: 3}");
  expect([code, clone("tester").round, stderr.includes("stuck")]).toEqual([0, 5, false]);
});

test("a resume that nobody follows is refused while the limit stands, with the command that raises it", async ({
  lab,
}) => {
  await lab.model(({ step }) => (step === 1 ? shell("true") : finish()));
  await lab.run("goal: g\nlimits: {steps: 1}");
  const refusal = { code: "conflict", message: expect.stringContaining("roslin resume test --limit steps=2") };
  for (const target of ["test", "test/lead"])
    expect((await lab.json("resume", target, "--detach")).view.error).toEqual(refusal);
  expect((await (await lab.nats()).request("roslin.v1.api.resume", '{"swarm": "test"}')).json().error).toEqual(refusal);
  await lab.roslin("resume", "test", "--detach", "--limit", "steps=2");
  await lab.reaches("succeeded");
});

const limitsOf = async (lab) => (await (await lab.client()).find({ swarm: "test" })).state.limits;
const PAID = "price: {input: 1, output: 1}";

test.for([
  ["every model is paid for", using(PAID), "Budget: $10.", { usd: 10, tokens: null }],
  ["one is free", using("price: {input: 0, output: 0}"), "Budget: 5M tokens", { usd: null, tokens: 5e6 }],
  [
    "a fallback has no price",
    using(PAID, "goal: g\nfallback: [openai/x]"),
    "Budget: 5M tokens",
    { usd: null, tokens: 5e6 },
  ],
  ["the goal limits tokens", using(PAID, "goal: g\nlimits: {tokens: 1M}"), undefined, { usd: null, tokens: 1e6 }],
])("the budget, if %s", async ([, goal, said, limits], { lab }) => {
  await lab.model(() => finish());
  const { stderr } = await lab.run(goal);
  expect(/Budget: (\$\d+\.|\w+ tokens)/.exec(stderr)?.[0]).toBe(said);
  expect(await limitsOf(lab)).toMatchObject({ ...limits, steps: 250 });
});

test("the default dollars do not refuse an unpriced model that comes later, which is held to tokens", async ({
  lab,
}) => {
  await lab.model({
    lead: [call("clone", { name: "kid", goal: "g", model: "other" }), call("wait"), finish()],
    kid: [finish()],
  });
  const { code } = await lab.run(`models: {m: {id: scripted, ${PAID}}, other: {id: x}}\nmodel: m\ngoal: g`);
  const { usd, tokens } = await limitsOf(lab);
  expect([code, usd, Math.round(tokens / 1e6)]).toEqual([0, 10, 5]);
});

test("embeddings are charged, and are not asked for beyond the limit", async ({ lab }) => {
  const embed = ({ body }) => ({
    data: JSON.parse(body).input.map(() => ({ embedding: [1] })),
    usage: { prompt_tokens: 7 },
  });
  const site = await lab.site({ "/v1/embeddings": embed });
  await lab.roslin("memory", "add", "team", "The car is in the shed");
  await lab.model(() => finish());
  const run = (usd) =>
    lab.run(
      `models: {m: {id: scripted, price: {input: 0, output: 0}}, e: {id: e, base_url: ${site.url}/v1, price: {input: 10000, output: 0}}}
model: m\nembeddings: e\nmemory: {namespace: team}\nlimits: {usd: ${usd}}\ngoal: Find the car`,
      "--name",
      `s${usd * 1000}`,
    );
  const poor = await run(0.001);
  expect([poor.code, site.visits.length]).toEqual([0, 0]);
  expect(poor.stderr).toContain("was not asked for embeddings");
  expect((await run(1)).view.usd).toBeCloseTo(0.14);
});

test("lifting the default dollars leaves the default tokens", async ({ lab }) => {
  await lab.model({ lead: [shell("true"), finish()] });
  await lab.run(using(PAID, "goal: g\nlimits: {steps: 1}"));
  await lab.roslin("resume", "test", "--limit", "usd=none", "--limit", "steps=2");
  expect(await limitsOf(lab)).toMatchObject({ usd: null, tokens: 5_000_110 });
});
