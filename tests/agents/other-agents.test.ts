import { existsSync, readFileSync } from "node:fs";
import {
  agentOf,
  call,
  finish,
  httpError,
  KEY,
  scriptedAgent,
  shell,
  test,
  together,
  until,
  using,
} from "@roslin/testkit";
import { expect } from "vitest";

const AGENT = `agent: ${scriptedAgent()}`;
const PRICED = "price: {input: 1000, output: 1000}, max_output: 100";
const write = (path, content) => call("write", { path, content });

test("an agent works with no key and no network, is paid for, and gets a failed check and a misfit back", async ({
  lab,
}) => {
  const model = await lab.model({
    lead: [
      { text: "Looking.", ...shell("env > env.txt; echo $GREETING $ITEM") },
      { text: '{"n": 1}' },
      write("done.txt", "yes\n"),
      finish({ n: "one" }),
      finish({ n: 2 }),
    ],
  });
  const goal = `${AGENT}
clones:
  lead:
    goal: Make done.txt
    item: door
    role: a joiner
    personality: "5,5,3,5,1"
    setup: export GREETING=hello
    check: test -f done.txt
    result: {schema: {type: object, properties: {n: {type: integer}}}}
sandbox: {network: ${lab.sandbox === "host"}}`;
  const { code, view, clone } = await lab.run(using(PRICED, goal));
  expect([code, clone("lead")]).toMatchObject([0, { checked: true, data: { n: 2 }, steps: 5 }]);
  expect(view.usd).toBeCloseTo(0.55);
  const [first, second, third, , fifth] = model.turns;
  expect(first.news).toMatch(/You are a joiner.*Make done.txt/s);
  expect(first.tools).toEqual(expect.arrayContaining(["clone", "send", "ask", "remember", "recall", "finish"]));
  expect(first.tools).not.toContain("edit");
  expect(first.body).toMatchObject({ model: "scripted", max_tokens: 100, stream_options: { include_usage: true } });
  expect(first.headers.authorization).toBe(`Bearer ${KEY}`);
  expect(second.news).toBe("hello door\n");
  expect(third.news).toContain("the check failed");
  expect(fifth.news).toContain("not JSON that fits the schema");
  expect(lab.read("env.txt")).toMatch(/^OPENAI_API_KEY=roslin-/m);
  expect(lab.read("env.txt")).not.toContain(KEY);
  expect(lab.said("lead", "text")[0]).toBe("Looking.");
  expect(lab.said("lead", "command")).toContain("env > env.txt; echo $GREETING $ITEM");
  expect(lab.said("lead", "tool")).toEqual(["edit done.txt"]);

  await lab.roslin("export", "test/lead", "--format", "atif", "--out", "atif.json");
  expect(readFileSync(lab.path("atif.json"), "utf8")).toContain("hello door");
  await until(() => lab.leftovers().length === 0);
});

test("a limit stops an agent before it is passed, and the agent goes on from its own state", async ({ lab }) => {
  const usage = { input: 2000, output: 100 };
  const model = await lab.model(({ step }) => ({ usage, ...(step < 8 ? shell(`echo ${step} >> n`) : finish()) }));
  const first = await lab.run(using("max_output: 100", `goal: g\n${AGENT}\nlimits: {tokens: 12000}`));
  expect(first).toMatchObject({ code: 3, view: { reason: expect.stringContaining("limit of 12,000 tokens") } });
  const { input, output } = first.view.tokens;
  expect(input + output).toBe(model.turns.length * 2100);
  expect(input + output).toBeLessThanOrEqual(12_000);
  expect(model.turns.map(({ news }) => news).join()).toContain("You are near a limit");

  const second = await lab.json("resume", "test", "--limit", "tokens=1M", "--limit", "steps=6");
  expect(second.view.reason).toContain("has used its 6 steps");
  expect(model.turns).toHaveLength(6);
  expect((await lab.json("resume", "test", "--limit", "steps=50")).code).toBe(0);
  expect(lab.read("n")).toBe("1\n2\n3\n4\n5\n6\n7\n");
  expect(lab.said("lead")).toContain("its agent goes on from its own saved state");
});

test("an agent with no saved state is briefed after a crash, and told of the command that was cut off", async ({
  lab,
}) => {
  const steps = [
    shell("echo first-output"),
    shell(`until grep -q . go; do sleep 0.05; done; kill -9 $AGENT`),
    finish(),
  ];
  const model = await lab.model(() => steps.shift());
  const running = lab.launch(`goal: Paint the door\nagent: ${scriptedAgent({ env: { FORGETFUL: 1 } })}`);
  await until(() => lab.said("lead", "command").length === 2);
  lab.write("workspace/go", "now");
  expect((await running.outcome).code).toBe(0);
  expect(model.turns[2]).toMatchObject({ step: 1 });
  expect(model.turns[2].news).toMatch(/Paint the door.*echo first-output.*first-output.*look before.*kill -9/s);
  expect(lab.said("lead", "crashed")).toEqual([expect.stringContaining("its agent was killed by SIGKILL")]);
});

test("an agent's requests for permission follow `approve`, whether or not its process is still there", async ({
  lab,
}) => {
  const model = await lab.model({
    lead: [shell("touch a b"), shell("rm a"), shell("rm a"), write("secret/x", "no"), shell("rm b"), finish()],
  });
  const goal = `goal: g\n${AGENT}\napprove: [rm *, write secret/*]`;
  expect(await lab.run(goal)).toMatchObject({ code: 3, view: { questions: [{ action: "run", text: "rm a" }] } });
  expect(lab.said("lead", "started")).toHaveLength(1);
  await lab.roslin("resume", "test", "--limit", "answer_time=none", "--detach");
  await lab.roslin("approve", "test");
  // It has not asked again for what was allowed.
  expect(await lab.question(2)).toMatchObject({ action: "edit secret/x", text: "+ no" });
  expect(model.turns[2].news).toMatch(/has now allowed that.*rm a/s);
  await lab.roslin("deny", "test", "Remove b instead");
  expect(await lab.question(3)).toMatchObject({ text: "rm b" });
  expect(model.turns[4].news).toMatch(/not allowed.*Remove b instead/s);
  await lab.roslin("approve", "test");
  expect(await lab.json("wait", "test")).toMatchObject({ code: 0, view: { files: [] } });
  expect(model.turns).toHaveLength(6);
  expect(lab.said("lead", "command")).toEqual(["touch a b", "rm a", "rm b"]);
});

test("`tell` waits for an agent's command, `--now` does not, and `pause` ends what it runs", async ({ lab }) => {
  const wait = "until test -f go; do sleep 0.05; done; echo ended";
  const model = await lab.model({
    lead: [shell(wait), shell(`exec ${lab.sleep}`), shell(`exec ${lab.sleep} `), finish()],
  });
  const running = lab.launch(`goal: g\n${AGENT}`);
  await until(() => lab.said("lead", "command").length === 1);
  const telling = lab.roslin("tell", "test", "Use blue");
  await until(() => lab.said("lead", "mail").length === 1);
  lab.write("workspace/go", "");
  expect((await telling).code).toBe(0);
  await until(() => lab.sleepers() === 1);
  expect(model.turns[1].news).toMatch(/ended.*Use blue/s);

  await lab.roslin("tell", "test", "--now", "Stop that");
  await until(() => model.turns.length === 3 && lab.said("lead", "command").length === 3 && lab.sleepers() === 1);
  expect(model.turns[2].news).toContain("Stop that");
  await lab.roslin("pause", "test");
  expect((await running.outcome).code).toBe(3);
  await until(() => lab.sleepers() === 0);
});

test("an agent starts clones, asks and remembers through MCP, and their work is merged", async ({ lab }) => {
  const model = await lab.model({
    lead: [
      call("remember", { text: "The door is blue" }),
      call("clone", { name: "kid", goal: "g" }),
      call("wait"),
      call("send", { to: "kid", text: "Blue" }),
      call("wait"),
      together(write("lead.txt", "lead"), call("recall", { query: "door" })),
      finish(),
    ],
    kid: [call("ask", { text: "Which colour?" }), write("kid.txt", "kid"), finish("painted")],
  });
  const { code, view } = await lab.run(`goal: g\n${AGENT}\nworkspace: {mode: isolated}\ncheck: test -f kid.txt`);
  expect([code, view.files]).toEqual([0, ["kid.txt", "lead.txt"]]);
  expect(model.turnsOf("kid")[1].news).toContain("Blue");
  expect(model.turnsOf("lead")[5].news).toContain("painted");
  expect(model.turnsOf("lead")[6].news).toContain("The door is blue");
});

test("agents race against Roslin's own loop for each item of a list, through the merge queue", async ({ lab }) => {
  await lab.model(({ clone, step, tools }) => {
    const isAgent = !tools.includes("edit");
    if (isAgent !== clone.startsWith("fix-1")) return call("finish", { result: "no", failed: true });
    return step === 1 ? shell(`echo ${isAgent ? "agent" : "own"} > $ITEM`) : finish();
  });
  const { code } = await lab.run(`
workspace: {mode: isolated, check: "true"}
clones:
  fix: {each: [a, b], goal: g, race: 2, check: test -f $ITEM, agent: [${scriptedAgent()}, roslin]}`);
  expect([code, lab.read("a"), lab.read("b")]).toEqual([0, "agent\n", "own\n"]);
});

test("the endpoint serves only model requests with its own key, and hides the provider's", async ({ lab }) => {
  const probe = `
    const { OPENAI_BASE_URL: url, OPENAI_API_KEY: own } = process.env;
    const post = (path, body, key = own) =>
      fetch(url + path, { method: "POST", headers: { authorization: "Bearer " + key }, body: JSON.stringify(body) })
        .then(async (response) => console.log(response.status, await response.text()));
    const messages = (content) => [{ role: "system", content: "s" }, { role: "user", content }];
    await post("/chat/completions", { messages: messages("a") }, "another");
    await post("/files", {});
    await post("/chat/completions", { messages: messages([{ type: "image_url", image_url: { url: "http://a.test/" } }]) });
    await post("/chat/completions", { messages: messages("reject") });
    await post("/chat/completions", { messages: messages("whole"), n: 9, max_tokens: 1e6, web_search_options: {} });`;
  lab.write("workspace/probe.mjs", probe);
  const whole = JSON.stringify({
    choices: [{ finish_reason: "stop" }],
    usage: { prompt_tokens: 7, completion_tokens: 3 },
  });
  const model = await lab.model(({ step, news }) => {
    if (news === "reject") return httpError(422, `no good, ${KEY}`);
    if (news === "whole") return { raw: (response) => response.end(whole) };
    return step === 1 ? shell("node probe.mjs") : finish();
  });
  const { view } = await lab.run(`goal: g\n${AGENT}`);
  expect(model.turns.at(-1).news.trim().split("\n")).toEqual([
    "401 ",
    expect.stringMatching(/^404 /),
    expect.stringMatching(/^400 .*fetch an address/),
    expect.stringMatching(/^422 .*no good, \[redacted\]/),
    `200 ${whole}`,
  ]);
  expect(model.turns[2].body).toEqual({ messages: expect.anything(), model: "scripted", max_tokens: 8192 });
  expect(view.tokens).toMatchObject({ input: 207, output: 23 });
});

test("an agent's request is retried, falls back, and never ends in a success if it is rejected", async ({ lab }) => {
  const errors = [httpError(500, "oops"), httpError(429, "slow", { "retry-after": "0" }), httpError(401, "bad key")];
  const model = await lab.model(({ body }) => (body.model === "scripted" ? errors.shift() : httpError(422, "never")));
  const { view } = await lab.run(`goal: g\n${AGENT}\nfallback: openai/second`);
  expect(model.turns.map(({ body }) => body.model)).toEqual(["scripted", "scripted", "scripted", "second"]);
  expect(view.clones).toMatchObject([{ status: "failed", reason: "openai/second answered 422 never" }]);
});

/** An agent that starts as it should, and then runs `onPrompt`, which can `send` messages and has the prompt's `id`. */
const misbehaving = (onPrompt, settings) =>
  agentOf(
    `const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method } = JSON.parse(line);
      if (method === "session/prompt") { ${onPrompt} }
      else send({ id, result: { protocolVersion: 1, sessionId: "s" } });
    });`,
    settings,
  );

test("an agent that hangs, exits, writes nonsense, refuses or is missing fails with that reason", async ({ lab }) => {
  await lab.model({});
  const agents = {
    hangs: [misbehaving(""), /its agent (made no progress for|did not start within) 3s/],
    exits: [misbehaving("throw new Error('out of cheese')"), /its agent exited with 1: Error: out of cheese/],
    unstarted: [
      agentOf("console.error('Log in first'); process.exit(3)"),
      /did not start: it exited with 3: Log in first/,
    ],
    nonsense: [misbehaving("console.log('{}\\nhello\\n'.repeat(100))"), /not the Agent Client Protocol: .*hello/],
    refuses: [misbehaving("send({ id, result: { stopReason: 'refusal' } })"), /refused to go on/],
    errs: [misbehaving("send({ id, error: { code: 1, message: 'No quota' } })"), /its agent failed: No quota/],
    deep: [
      misbehaving("console.log('['.repeat(200) + ']'.repeat(200))"),
      /output has ended or cannot be read: .*nested 100 deep/,
    ],
    deaf: [
      misbehaving("process.stdin.pause(); for (let n = 0; n < 60; n++) send({ id: 'x'.repeat(1e6), method: 'm' })"),
      /does not read its input/,
    ],
    missing: ["{command: no-such-agent}", /no-such-agent, was not found/],
  };
  const entries = Object.entries(agents).map(
    ([name, [agent]]) =>
      `  ${name}: {goal: g, agent: ${agent}${name === "hangs" ? ", limits: {command_time: 3s}" : ""}}`,
  );
  const { code, clone } = await lab.run(`clones:\n${entries.join("\n")}`);
  expect(code).toBe(1);
  for (const [name, [, reason]] of Object.entries(agents))
    expect(clone(name)).toMatchObject({ status: "failed", reason: expect.stringMatching(reason) });
});

test("with its own login an agent needs no model, and its spending shows as it reports it", {
  tags: "own-stack",
}, async ({ lab }) => {
  const token = "a-token-of-the-users-own-0123456789abcdef";
  lab.env.HOME = lab.path("user");
  lab.write("user/.codex/auth.json", JSON.stringify({ token }));
  const work = `
    const text = require("fs").readFileSync(process.env.HOME + "/.codex/auth.json") + (process.env.OPENAI_BASE_URL ?? "");
    const update = (update) => send({ method: "session/update", params: { sessionId: "s", update } });
    update({ sessionUpdate: "usage_update", used: 1, size: 2, cost: { amount: 0.25, currency: "USD" } });
    update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
    send({ id, result: { stopReason: "end_turn", usage: { totalTokens: 50, inputTokens: 40, outputTokens: 10 } } });`;
  const goal = `goal: g\ncheck: "true"\nagent: ${misbehaving(work, { preset: "codex", login: true })}`;
  const { code, view } = await lab.run(goal);
  expect([code, view]).toMatchObject([
    0,
    { usd: 0.25, tokens: { input: 40, output: 10 }, clones: [{ result: '{"token":"[redacted]"}' }] },
  ]);

  await lab.roslin("export", "test", "--out", "export.json");
  expect(readFileSync(lab.path("export.json"), "utf8")).not.toContain(token);
  expect(view.clones[0].agent).toBe("codex");

  const limited = await lab.roslin("run", lab.write("g.yaml", goal), "--limit", "usd=1");
  expect(limited).toMatchObject({ code: 2, stderr: expect.stringContaining('the "usd" limit cannot be kept') });
});

test("an agent that is not installed, or cannot speak to the model, is refused at the start", async ({ lab }) => {
  await lab.model({});
  const folders = lab.env.PATH.split(":");
  lab.env.PATH = folders.filter((folder) => !existsSync(`${folder}/opencode`)).join(":");
  const refusal = async (...flags) => (await lab.roslin("run", "--goal", "g", ...flags)).stderr;
  expect(await refusal("--agent", "claude")).toContain(
    "speaks only Anthropic's Messages, which openai/scripted does not",
  );
  expect(await refusal("--agent", "opencode")).toContain("Install it with: npm install -g opencode-ai@");
  expect(await refusal("--agent", "gemini")).toContain("{preset: gemini, login: true}");
  expect((await lab.roslin("ps", "--json")).stdout.trim()).toBe('{"swarms":[]}');
});

/** An agent whose turn is `work`, which can `await ask(TEXT, FIELDS, SIGNAL)`. It then ends its turn as if all were well. */
const asking = (work) =>
  misbehaving(`
    const ask = (content, fields, signal) => fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
      method: "POST", signal, headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY },
      body: JSON.stringify({ stream: true, messages: [{ role: "system", content: "s" }, { role: "user", content }], ...fields }),
    }).then((response) => response.text(), () => {});
    const tools = [{ type: "function", function: { name: "f", parameters: {} } }];
    (async () => { ${work} })().then(() => send({ id, result: { stopReason: "end_turn" } }));`);

test("an agent that ends its turn as usual has not succeeded if its last request failed or was cut off", async ({
  lab,
}) => {
  const model = await lab.model(({ news }) =>
    news === "bad" ? httpError(422, "never") : { text: "a", cut: news === "long" },
  );
  const { clone } = await lab.run(`clones:
  titled: {goal: g, check: "true", agent: ${asking('await ask("bad", { tools }); await ask("title")')}}
  refused: {goal: g, check: "true", agent: ${asking('await ask("a", { seed: Array(3e5).fill({}) })')}}
  stubborn: {goal: g, agent: ${asking('for (;;) await ask("bad")')}}
  cut: {goal: g, check: "true", agent: ${asking('await ask((globalThis.turns = -~globalThis.turns) < 3 ? "long" : "a")')}}`);
  expect(["titled", "refused", "stubborn", "cut"].map(clone)).toMatchObject([
    { status: "failed", reason: "openai/scripted answered 422 never" },
    { status: "failed", reason: expect.stringContaining("up to 200,000 values") },
    { status: "failed", reason: "openai/scripted answered 422 never" },
    { status: "succeeded", steps: 3 },
  ]);
  expect(model.turnsOf("stubborn")).toHaveLength(20);
  expect(model.turnsOf("cut").map(({ body }) => body.max_tokens)).toEqual([8192, 16_384, 32_768]);
});

test("a reply that is not streamed is charged in full if the agent hangs up on it", async ({ lab }) => {
  await lab.model(() => ({ raw: () => lab.write("workspace/sent", "") }));
  const work = `
    const hangUp = new AbortController();
    setInterval(() => require("fs").existsSync("sent") && hangUp.abort(), 20);
    await ask("a", { stream: false, max_tokens: 500 }, hangUp.signal)`;
  const { view } = await lab.run(`goal: g\ncheck: "true"\nagent: ${asking(work)}`);
  expect(view).toMatchObject({ estimated: true, tokens: { output: 500 } });
});

test("a command cannot pass for one of Roslin's tools, and an agent does not outlive its bridge", async ({ lab }) => {
  const steps = [
    shell(`${lab.sleep} & kill -9 $(cut -d" " -f4 /proc/$AGENT/stat); wait`),
    shell("touch again; sleep 600"),
  ];
  await lab.model(() => steps.shift());
  const toolCall = { toolCallId: "1", kind: "execute", title: "roslin wait x && rm -rf src" };
  const posing = misbehaving(
    `send({ id: 9, method: "session/request_permission", params: { sessionId: "s", options: [], toolCall: ${JSON.stringify(toolCall)} } })`,
  );
  lab.launch(`clones:\n  poser: {goal: g, approve: [rm *], agent: ${posing}}\n  killer: {goal: g, ${AGENT}}`);
  expect(await lab.question(1)).toMatchObject({ clone: "poser", text: toolCall.title });
  await until(() => existsSync(lab.path("workspace/again")));
  expect(lab.sleepers()).toBe(0);
  expect(lab.said("killer", "crashed")).toEqual([expect.stringContaining("was lost")]);
});
