import { setTimeout } from "node:timers/promises";
import { call, finish, frames, httpError, KEY, png, shell, test, together, using } from "@roslin/testkit";
import { expect } from "vitest";

const withModel = (id, settings = "", rest = "goal: g") =>
  `models: {m: {provider: ${id.split("/")[0]}, id: ${id.replace(/^\w+\//, "")}, ${settings}}}\nmodel: m\n${rest}`;
const STOP = { delta: {}, finish_reason: "stop" };
const ADAPTIVE = { type: "adaptive" };
const SHOWN = { ...ADAPTIVE, display: "updates" };

test("each of Anthropic's models is asked to think in the way that it takes", async ({ lab }) => {
  const cases = [
    ["claude-sonnet-5-5", "", SHOWN, "high"],
    ["claude-sonnet-5-5", "effort: none", { type: "between_tools" }, undefined],
    ["claude-opus-5-5", "effort: none", SHOWN, "low"],
    ["claude-opus-4-8", "effort: max", ADAPTIVE, "max"],
    ["claude-opus-4-8", "effort: none", { type: "disabled" }, undefined],
    ["claude-sonnet-4-6", "params: {temperature: 0}", undefined, undefined],
    ["claude-haiku-4-5", "", undefined, undefined],
    ["claude-haiku-4-5", "effort: medium", { type: "enabled", budget_tokens: 8192 }, undefined],
  ];
  const model = await lab.model(() => finish(), "anthropic");
  const profiles = cases.map(([id, settings], at) => `m${at}: {provider: anthropic, id: ${id}, ${settings}}`);
  const clones = cases.map((_, at) => `c${at}: {goal: g, model: m${at}}`);
  expect((await lab.run(`models: {${profiles}}\nlimits: {usd: 100}\nclones: {${clones}}`)).code).toBe(0);
  const sent = cases.map((_, at) => model.turnsOf(`c${at}`)[0].body);
  expect(sent.map((body) => [body.thinking, body.output_config?.effort])).toEqual(cases.map((each) => each.slice(2)));
  expect(sent.map((body) => body.max_tokens)).toEqual(cases.map(() => 64_000));
  expect(model.turns[0].headers).toMatchObject({ "x-api-key": KEY, authorization: `Bearer ${KEY}` });
});

test("words between calls are shown, also through a gateway with no betas, and are not the result", async ({ lab }) => {
  const model = await lab.model(({ body, step }) => {
    if (body.thinking.display === "updates")
      return httpError(400, "Unexpected value(s) for the `anthropic-beta` header");
    return step === 1 ? { ...shell("true"), thinking: "Now the tests." } : { thinking: "All green.", text: "Done" };
  }, "anthropic");
  const { clone } = await lab.run(withModel("anthropic/claude-opus-5-5", "", "goal: g\ncheck: 'true'"));
  expect(lab.said("lead", "text")).toEqual(["Now the tests.", "All green.", "Done"]);
  expect([clone("lead").result, model.turns.at(-1).headers["anthropic-beta"]]).toEqual(["Done", undefined]);
});

test("OpenAI's models are sent an effort, the closest that each takes, and --effort overrides it", async ({ lab }) => {
  const model = await lab.model(() => finish());
  const effortOf = async (id, settings, ...flags) => {
    const name = `s${model.turns.length}`;
    await lab.run(withModel(`openai/${id}`, `api: responses, ${settings}`), "--name", name, ...flags);
    return model.turns.at(-1).body.reasoning?.effort;
  };
  expect(await effortOf("gpt-5.4", "")).toBe("medium");
  expect(await effortOf("gpt-5.4", "effort: low", "--effort", "max")).toBe("xhigh");
  expect(await effortOf("gpt-4.1", "effort: high")).toBeUndefined();
  expect(await effortOf("gpt-5.4", "params: {temperature: 0}")).toBeUndefined();
  expect([model.turns.length, model.refusals.length]).toEqual([4, 2]);
  expect((await lab.run("goal: g", "--effort", "hihg")).view.error.message).toMatch(/--effort.*high/);
});

test("a cut reply doubles the limit on the next, as far as the model goes", async ({ lab }) => {
  const model = await lab.model(({ body }) => {
    if (body.max_tokens > 40_000) return httpError(400, "max_tokens is too large: it supports at most 40000 tokens");
    return body.max_tokens < 40_000 ? { thinking: "Hm", text: "So", cut: true } : finish();
  });
  expect((await lab.run("goal: g")).code).toBe(0);
  expect(model.turns.map(({ body }) => body.max_tokens)).toEqual([8192, 16_384, 32_768, 65_536, 40_000]);
});

test("pings keep a request alive, but not for ever", { tags: "slow" }, async ({ lab }) => {
  const pinging = (count) => ({
    async raw(response) {
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (let sent = 0; sent < count && !response.destroyed; sent++)
        await setTimeout(50, response.write(": ping\n\n"));
      response.end(`data: ${JSON.stringify({ choices: [{ ...STOP, delta: { content: "Done" } }] })}\n\n`);
    },
  });
  const model = await lab.model(() => pinging(model.turns.length === 1 ? Infinity : 30));
  const { code, stderr } = await lab.run(using("timeout: 1s", "goal: g\ncheck: 'true'"));
  expect([code, model.turns.length]).toEqual([0, 2]);
  expect(stderr).toContain("made no progress for 10s");
});

test("a model that refuses is not asked again: its clone pauses, or a fallback takes over", async ({ lab }) => {
  const refusal = { category: "cyber", explanation: "This was blocked." };
  const model = await lab.model(({ body, step }) => {
    if (body.model === "scripted") return { ...shell("touch no"), refusal };
    return step < 3 ? shell(`echo ${step}`) : finish();
  }, "anthropic");
  const paused = await lab.run("goal: g");
  expect([paused.code, paused.view.files, paused.view.tokens.input, model.turns.length]).toEqual([3, [], 100, 1]);
  expect(paused.view.reason).toContain("refused to go on (cyber): This was blocked. Resume with another --model");
  expect((await lab.run("goal: g\nfallback: [anthropic/spare]", "--name", "two")).code).toBe(0);
  expect(model.turns.slice(1).map(({ body }) => body.model)).toEqual(["scripted", "spare", "spare", "spare"]);
});

test("a tool whose schema is refused is dropped by name, and the others are still called natively", async ({ lab }) => {
  lab.write(
    "odd.cjs",
    'module.exports = require("roslin").defineTool({ name: "odd", description: "Odd.", run() {} });',
  );
  const model = await lab.model(({ tools }) =>
    tools.includes("odd")
      ? httpError(400, `tools.${tools.indexOf("odd")}.custom.input_schema: not supported`)
      : finish(),
  );
  const { code, stderr } = await lab.run("goal: g\ntools: [./odd.cjs]");
  expect([code, model.turns[1].tools]).toEqual([0, model.turns[0].tools.filter((name) => name !== "odd")]);
  expect(stderr).toContain("refuses the tool odd");
});

test("a model that takes only a reply after a result still gets an image", async ({ lab }) => {
  lab.write("workspace/a.png", png(8, 6, 0xff));
  const model = await lab.model(({ body: { messages }, step }) => {
    if (messages.some(({ role }, at) => role === "user" && messages[at - 1].role === "tool"))
      return httpError(400, "Unexpected role 'user' after role 'tool'");
    return step === 1 ? call("read", { path: "a.png" }) : finish();
  });
  expect([(await lab.run("goal: g")).code, model.turns.at(-1).images.length]).toEqual([0, 1]);
});

test("a gateway's writes to Claude's one-hour cache are charged as that", async ({ lab }) => {
  const usage = { prompt_tokens: 10_000, completion_tokens: 1, cache_creation_input_tokens: 10_000 };
  const last = frames({ ...STOP, delta: { content: "Done" } }, { choices: [], usage });
  const free = { usage: { input: 1, output: 1 } };
  const spawn = together(call("clone", { name: "kid", goal: "g" }), call("wait"));
  await lab.model({ lead: [{ ...spawn, ...free }, last], kid: [{ ...finish(), ...free }] });
  const { view } = await lab.run("goal: g\ncheck: 'true'\nmodel: openai/claude-sonnet-5-5");
  expect(view.usd).toBeCloseTo(0.04, 3);
});

test("a model that takes tools only in the Responses API is moved there", async ({ lab }) => {
  const model = await lab.model({ lead: [{ ...shell("true"), thinking: "hm" }, finish()] });
  expect((await lab.run("goal: g\nmodel: openai/gpt-5.6-sol")).code).toBe(0);
  expect([model.refusals.length, model.turns[1].body.reasoning]).toEqual([1, { effort: "medium" }]);
});

test.for([
  ["the profile rules that API out", "api: chat"],
  ["the server lacks that API", ""],
])("if %s, the model goes on without an effort", async ([, settings], { lab }) => {
  const model = await lab.model(({ body }) => (body.input ? httpError(404, "Not Found") : finish()));
  expect((await lab.run(withModel("openai/gpt-5.4", settings))).code).toBe(0);
  expect(model.turns.at(-1).body).not.toHaveProperty("reasoning_effort");
});

test("reasoning that another account encrypted is dropped, and new reasoning still goes back", {
  tags: "own-stack",
}, async ({ lab }) => {
  const model = await lab.model(({ step }) => ({ ...(step < 4 ? shell(`echo ${step}`) : finish()), thinking: "hm" }));
  expect((await lab.run(using("api: responses", "goal: g\nlimits: {steps: 2}"))).code).toBe(3);
  lab.env.OPENAI_API_KEY = "sk-of-another-organisation";
  expect((await lab.json("resume", "test", "--limit", "steps=9")).code).toBe(0);
  const sentBack = model.turns.map(({ body }) => body.input.filter(({ type }) => type === "reasoning").length);
  expect([sentBack, model.refusals.length]).toEqual([[0, 1, 0, 1], 1]);
});

test("content in parts is read as text, and reasoning goes back in the form in which it came", async ({ lab }) => {
  const thinking = { type: "thinking", thinking: [{ type: "text", text: "Add them." }] };
  const parts = (text) =>
    frames({ delta: { content: [thinking] } }, { delta: { content: [{ type: "text", text }] } }, STOP);
  const model = await lab.model({ lead: [{ ...shell("true"), thinking: "Look." }, parts("It is 4"), parts("Done")] });
  expect((await lab.run("goal: g")).clone("lead").result).toBe("It is 4");
  const replies = model.turns[2].body.messages.filter(({ role }) => role === "assistant");
  expect(replies).toMatchObject([{ reasoning: "Look." }, { content: [thinking, { type: "text", text: "It is 4" }] }]);
});

test("through OpenRouter, Claude is marked, charged as reported, and sent no stale signature", async ({ lab }) => {
  const model = await lab.model(({ tools }) => {
    const usage = { input: 100, output: 10, cost: 0.25 };
    if (tools.length === 0) return { text: "Notes", usage };
    const step = model.turns.length;
    return { ...(step < 12 ? shell(`seq ${step}000 ${step}400`) : finish()), thinking: "hm", usage };
  });
  const settings = `base_url: "${model.url}", context: 12000, effort: low`;
  const { code, view } = await lab.run(
    withModel("openrouter/anthropic/claude-new-9", settings, "goal: g\nlimits: {usd: 9}"),
  );
  expect([code, view.usd]).toEqual([0, 0.25 * model.turns.length]);
  expect(lab.said("lead", "compacted")).not.toEqual([]);
  const { messages, reasoning } = model.turns[2].body;
  const marked = messages.flatMap(({ content }, at) => (content?.[0]?.cache_control ? [at] : []));
  expect([marked, reasoning, messages[2].reasoning_details.length]).toEqual([[0, 3, 5], { effort: "low" }, 1]);
});

test("Gemini and Azure have presets, and a profile's headers are filled in and masked", { tags: "own-stack" }, async ({
  lab,
}) => {
  const token = "gateway-token-0123456789";
  const model = await lab.model(({ step }) => (step === 1 ? { ...shell("true"), text: `Saw ${token}` } : finish()));
  const origin = new URL(model.url).origin;
  Object.assign(lab.env, {
    GEMINI_API_KEY: "gemini-key-0123",
    AZURE_OPENAI_API_KEY: "azure-key-0123",
    AZURE_OPENAI_ENDPOINT: origin,
    GATEWAY: token,
  });
  const { code, stderr } = await lab.run(`
models: {gemini: {provider: google, base_url: "${model.url}", headers: {X-Gateway-Token: "\${GATEWAY}"}}}
clones: {a: {goal: g, model: gemini}, b: {goal: g, model: azure/gpt-5.4}}`);
  expect(code).toBe(0);
  expect(model.turnsOf("a")[1]).toMatchObject({
    headers: { authorization: "Bearer gemini-key-0123", "x-gateway-token": token },
    body: { model: "gemini-3.8-flash", max_tokens: 32_000 },
  });
  expect(model.turnsOf("b")[1]).toMatchObject({ headers: { "api-key": "azure-key-0123" }, body: { store: false } });
  expect([stderr.includes("Saw [redacted]"), stderr.includes(token)]).toEqual([true, false]);
});

test("a gateway's model may be named google/…, and is not sent Google's key", { tags: "own-stack" }, async ({
  lab,
}) => {
  const model = await lab.model(() => finish());
  lab.env.GEMINI_API_KEY = "gemini-key-0123";
  await lab.run("goal: g", "--model", "google/gemini-2.5-pro", "--base-url", model.url);
  expect(model.turns[0]).toMatchObject({
    body: { model: "google/gemini-2.5-pro" },
    headers: { authorization: `Bearer ${KEY}` },
  });
});

test("Ollama's context is learnt before the first turn, and is never exceeded", async ({ lab }) => {
  const model = await lab.model(() => finish());
  const serve = (context_length) =>
    Object.assign(model.pages, { "/api/generate": {}, "/api/ps": { models: [{ name: "q:latest", context_length }] } });
  const goal = `goal: ${"Do a thing. ".repeat(1000)}`;
  serve(32_768);
  expect((await lab.run(withModel("ollama/q", `base_url: "${model.url}"`, goal))).code).toBe(0);
  serve(4096);
  const small = await lab.run(withModel("ollama/q", `base_url: "${model.url}", context: 64k`, goal), "--name", "small");
  expect([small.code, model.turns.length]).toEqual([3, 1]);
  expect(small.stderr).toContain("only 4,096 tokens. To raise it, set OLLAMA_CONTEXT_LENGTH");
});

test("a monthly cap pauses the swarm at once, with the right advice", async ({ lab }) => {
  const error = { type: "rate_limit_error", message: "Over", details: { error_code: "enforced_spend_limit_reached" } };
  const raw = (response) =>
    response.writeHead(429, { "content-type": "application/json" }).end(JSON.stringify({ error }));
  const model = await lab.model(() => ({ raw }), "anthropic");
  const { code, view } = await lab.run("goal: g");
  expect([code, model.turns.length]).toEqual([3, 1]);
  expect(view.reason).toContain("has reached its spending limit");
});

test("resume takes --effort, and distill keeps a profile's effort and its headers' variables", {
  tags: "own-stack",
}, async ({ lab }) => {
  lab.env.GATEWAY = "gateway-token-0123456789";
  const model = await lab.model({ lead: [shell("touch a"), finish()] });
  await lab.run(using('effort: low, headers: {x-token: "${GATEWAY}"}', "goal: g\nlimits: {steps: 1}"));
  await lab.roslin("resume", "test", "--effort", "high", "--limit", "steps=2");
  expect(model.turns.map(({ body }) => body.reasoning_effort)).toEqual(["low", "high"]);
  const { stdout } = await lab.roslin("distill", "test");
  expect(stdout).toMatch(/effort: low.*x-token: "?\$\{GATEWAY}/s);
});
