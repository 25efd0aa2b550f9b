import { call, finish, httpError, shell, test, together, until, using } from "@roslin/testkit";
import { expect } from "vitest";
import { FORGETFUL, windowed } from "./windowed-model.ts";

test.for([
  ["in words that nobody knows", "E4711"],
  ["with the real window", "This model's maximum context length is 14000 tokens"],
])("an overflow %s is met by shrinking, and not run into again", async ([, refusal], { lab }) => {
  const reply = ({ step }) => (step < 30 ? shell(`seq ${step}000 ${step}200`) : finish());
  const { model, refused } = await windowed(lab, 14_000, reply, { refusal });
  model.pages["/v1/models"] = { data: [{ id: "scripted" }] };
  expect((await lab.run("goal: g")).code).toBe(0);
  expect(refused).toHaveLength(1);
  expect(lab.said("lead", "compacted").length).toBeGreaterThan(1);
});

test("a refusal that shrinking does not cure fails the clone, with the server's words", async ({ lab }) => {
  const model = await lab.model(({ tools }) =>
    tools.length === 0
      ? FORGETFUL
      : model.turns.length < 4
        ? shell(`seq ${model.turns.length}00`)
        : httpError(400, "never"),
  );
  const { code, clone } = await lab.run("goal: g");
  expect([code, clone("lead").reason]).toEqual([1, "openai/scripted answered 400 never"]);
  expect(model.turns.map(({ tools }) => (tools.length > 0 ? "turn" : "summary")).slice(3)).toEqual([
    "turn",
    "summary",
    "turn",
  ]);
});

test.for([
  ["is longer than what it sums up", ({ news }) => ({ text: news.repeat(3) })],
  ["cannot be had", () => httpError(400, "no summaries")],
])(
  "the conversation shrinks even when the summary %s, and what was dropped can be searched",
  async ([, summary], { lab }) => {
    const reply = ({ step, heard, news }) => {
      if (step === 1) return shell("echo the word is kumquat");
      if (step < 12) return shell(`seq ${step}000 ${step}300`);
      return step === 12
        ? shell(`grep -h 'result.*kumquat' ${/turns are in (\S+),/.exec(heard[0])[1]} | head -1`)
        : finish(news);
    };
    const { refused } = await windowed(lab, 8192, reply, { summary });
    expect((await lab.run(using("context: 8192"))).clone("lead").result).toBe(
      "[result] the word is kumquat\n[exit code 0]",
    );
    expect(refused).toEqual([]);
  },
);

test("a result that is larger than the window is clipped, and a goal that is larger pauses", async ({ lab }) => {
  const { refused } = await windowed(lab, 8192, ({ step, news }) => (step === 1 ? shell("seq 20000") : finish(news)));
  const { clone } = await lab.run(using("context: 8192", "goal: g\noutput: full"));
  expect(clone("lead").result).toMatch(/^1\n2\n.*Left out for lack of room.*\n20000\n\[exit code 0\]$/s);

  const { code, view } = await lab.run(using("context: 8192", `goal: ${"word ".repeat(9000)}`), "--name", "long");
  expect([code, view.reason, view.tokens.input]).toEqual([
    3,
    expect.stringContaining("its prompt and goal leave no room"),
    0,
  ]);
  expect(refused).toEqual([]);
});

test("a server's own window is used, and one that drops the start of a prompt is warned of", async ({ lab }) => {
  const model = await lab.model(({ step }) => ({
    ...(step === 1 ? shell("seq 1500") : finish()),
    usage: { input: 1024, output: 9 },
  }));
  model.pages["/v1/models"] = { data: [{ id: "scripted", owned_by: "llamacpp" }] };
  model.pages["/props"] = { default_generation_settings: { n_ctx: 12_000 } };
  await lab.run("goal: g");
  expect(model.turns[0].body.max_tokens).toBe(3000);
  expect(lab.said("lead")).toEqual([
    expect.stringMatching(/counted 1024 tokens in a request of about \d+, so it may be dropping the start/),
  ]);
});

test("Ollama is taken to have its smallest window, until it has loaded the model and can say", async ({ lab }) => {
  const model = await lab.model(({ step }) => {
    model.pages["/api/ps"] = { models: [{ name: "scripted:latest", context_length: 16_000 }] };
    return step === 1 ? shell("true") : finish();
  });
  lab.env.OLLAMA_HOST = new URL(model.url).host;
  expect((await lab.run("goal: g\nmodel: ollama/scripted")).view.usd).toBe(0);
  expect(model.turns.map(({ body }) => body.max_tokens)).toEqual([1024, 4000]);
});

test.for(["openai", "anthropic"])(
  "%s: a true clone's first request begins with the bytes of its superior's, even at the limit of depth",
  async (provider, { lab }) => {
    const twin = (name) => call("clone", { name, goal: `Be ${name}`, role: "a twin", inherit: true });
    const model = await lab.model(
      {
        lead: [
          { thinking: "Look first.", ...shell("echo the secret is 7") },
          together(twin("a"), twin("b")),
          call("wait"),
          finish(),
        ],
        a: ({ heard }) => finish(heard[1]),
        b: ({ step }) => (step === 3 ? call("wait", { for: ["a"] }) : finish()),
      },
      provider,
    );
    const { code, clone } = await lab.run("goal: g\nlimits: {depth: 1}");
    expect([code, clone("a").result, clone("a").steps]).toEqual([0, "the secret is 7\n[exit code 0]", 1]);
    // Anthropic's marks say where to cache, and are no part of what is cached.
    const bytes = ({ body: { tools, system, messages } }) =>
      JSON.stringify([tools, system, messages], (key, value) => (key === "cache_control" ? undefined : value));
    const prefix = bytes(model.turnsOf("lead")[1]).slice(0, -2);
    for (const name of ["a", "b"]) expect(bytes(model.turnsOf(name)[0]).slice(0, prefix.length)).toBe(prefix);
    expect(model.turnsOf("b")[0].news).toMatch(/You are a copy of lead.*Your name is b. You are a twin.*Be b/s);
    expect(model.turnsOf("b")[1].news).toContain("a is not one of your clones");
  },
);

test("a clone that is killed after a compaction goes on from the compacted conversation", async ({ lab }) => {
  const { model } = await windowed(lab, 8192, ({ step, heard }) => {
    if (!heard[0].includes("Things were done")) return shell(`seq ${step}000 ${step}300`);
    return lab.read("waiting") ? finish() : shell("echo 1 > waiting; until [ -e go ]; do sleep 0.05; done");
  });
  const run = lab.launch(using("context: 8192"));
  await until(() => lab.read("waiting"));
  process.kill(await lab.pidOf("lead"), "SIGKILL");
  await lab.pidOf("lead", 2);
  lab.write("workspace/go", "");
  expect((await run.outcome).code).toBe(0);
  const [before, after] = model.turns.slice(-2).map(({ body }) => body.messages);
  expect(after.slice(0, before.length)).toEqual(before);
});

test("Anthropic's thinking goes back until a compaction changes what it was signed with", async ({ lab }) => {
  const model = await lab.model(({ tools }) => {
    const step = model.turns.length;
    return tools.length === 0
      ? FORGETFUL
      : { thinking: `Step ${step}.`, ...(step < 14 ? shell(`seq ${step}000 ${step}300`) : finish()) };
  }, "anthropic");
  expect((await lab.run(using("provider: anthropic, context: 8192"))).code).toBe(0);
  const thoughts = model.turns.map(({ body }) => JSON.stringify(body.messages).split('"signature"').length - 1);
  const summary = model.turns.findIndex(({ tools }) => tools.length === 0);
  expect(thoughts.slice(summary - 1, summary + 3)).toEqual([summary - 1, 0, 0, 1]);
});

test("when every request is refused, the clone pauses with its history whole", async ({ lab }) => {
  let isRefusing = true;
  const model = await lab.model(({ step, tools }) => {
    if (step > 3 || tools.length === 0) return isRefusing ? httpError(400, "account frozen") : finish();
    return shell(`seq ${step}00`);
  });
  const { code, view } = await lab.run("goal: g");
  expect([code, view.reason]).toEqual([3, "lead: openai/scripted answered 400 account frozen"]);
  isRefusing = false;
  await lab.json("resume", "test");
  expect(model.turns.at(-1).heard).toHaveLength(4);
});

test("a reply that is too large to keep still has its results read", async ({ lab }) => {
  const large = together(call("write", { path: "f", content: "12345\n".repeat(1500) }), shell("wc -l < f"));
  await windowed(lab, 8192, ({ step, news }) => (step === 1 ? large : finish(news)));
  expect((await lab.run(using("context: 8192"))).clone("lead").result).toMatch(
    /Saved f.*\[result\] +1500\n\[exit code 0\]$/s,
  );
});
