import { call, finish, frames, httpError, KEY, ModelServer, shell, test, together, using } from "@roslin/testkit";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { expect, onTestFinished } from "vitest";

const inTurn = async (lab, replies, provider) => {
  const model = await lab.model((turn) => {
    const reply = replies[model.turns.length - 1];
    return typeof reply === "function" ? reply(turn) : reply;
  }, provider);
  return model;
};
const touch = (file) => JSON.stringify({ command: `touch ${file}` });
const piece = (fields) => ({ delta: { tool_calls: [fields] } });
const STOP = { delta: {}, finish_reason: "stop" };

async function another(script) {
  const model = await ModelServer.start(script);
  onTestFinished(() => {
    model.close();
    expect(model.faults).toEqual([]);
  });
  return model;
}

test.for(["openai", "anthropic", "responses"])(
  "%s: bad replies are survived, and the history stays valid",
  async (protocol, { lab }) => {
    const replies = [
      { ...shell("touch broken"), broken: true },
      httpError(429, "slow down", { "retry-after": "0" }),
      { ...call("shell", '{"command": "touch cut'), cut: true },
      {},
      call("shell", "not json"),
      call("no such tool"),
      call("read", { file: "x" }),
      {
        text: "half an emoji: \ud83d",
        ...call("shell", { command: "echo ok # \ud83d", wait: "5", commands: null }),
        usage: null,
      },
      finish(),
    ];
    const model = await lab.model(
      () => replies[model.turns.length - 1],
      protocol === "anthropic" ? protocol : "openai",
    );
    const { code, view } = await lab.run(protocol === "responses" ? using("api: responses") : "goal: g");
    expect([code, view.files, view.estimated]).toEqual([0, [], true]);
    const expected = [
      "cut off",
      "was empty",
      "not a JSON object",
      "Your tools are: shell",
      "missing argument: path",
      "ok\n[exit code 0]",
    ];
    expect(model.turns.slice(3).map(({ news }) => news)).toEqual(
      expected.map((words) => expect.stringContaining(words)),
    );
  },
);

test("a refused key pauses, names where it came from, and appears nowhere", { tags: ["own-stack", "core"] }, async ({
  lab,
}) => {
  const model = await lab.model(({ headers, step }) => {
    if (headers.authorization.endsWith(KEY) && step === 2) return httpError(401, `Incorrect API key: ${KEY}`);
    return step === 1 ? { text: `The key is ${KEY}.`, ...shell("env") } : finish();
  });
  delete lab.env.OPENAI_API_KEY;
  lab.write(".env", `# mine\r\nexport OPENAI_API_KEY="${KEY}" # the old one\r\n`);
  const { code, view, stdout, stderr } = await lab.run("goal: g", "--debug");
  expect([code, view.reason]).toEqual([3, expect.stringContaining("Check OPENAI_API_KEY in .env")]);
  expect(stdout + stderr).not.toContain(KEY);
  expect(lab.storedWith("The key is").length).toBeGreaterThan(2);
  expect(lab.storedWith(KEY)).toEqual([]);

  lab.env.OPENAI_API_KEY = "the-exported-key-wins";
  expect((await lab.json("resume", "test")).code).toBe(0);
  expect(model.turns).toHaveLength(3);
});

test("--base-url alone, or a running Ollama, gives the server's first model", { tags: "own-stack" }, async ({
  lab,
}) => {
  await lab.client();
  const model = await lab.model(() => finish());
  for (const name of ["ROSLIN_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY"]) delete lab.env[name];
  lab.env.OLLAMA_HOST = new URL(model.url).host;
  expect((await lab.run("goal: g", "--base-url", model.url)).stderr).toContain("with openai/scripted");
  expect((await lab.run("goal: g", "--name", "other")).stderr).toContain("with ollama/scripted");
  expect(model.turns.map(({ body }) => body.model)).toEqual(["scripted", "scripted"]);
});

test("streamed calls are put together whatever their ids and indexes", async ({ lab }) => {
  const named = (file, fields) => piece({ ...fields, function: { name: "shell", arguments: touch(file) } });
  const [start, rest] = [touch("a").slice(0, 9), touch("a").slice(9)];
  const model = await inTurn(lab, [
    frames(
      piece({ index: 0, id: "x", function: { name: "shell", arguments: start } }),
      ": a comment",
      piece({ index: 0, function: { arguments: rest } }),
      named("b", { index: 0, id: "y" }),
      STOP,
    ),
    frames(named("c", { id: "" }), named("d", { id: "" }), STOP),
    frames(
      named("e", { id: "x" }),
      piece({ id: "z", function: { name: "shell", arguments: { command: "touch f" } } }),
      STOP,
    ),
    finish(),
  ]);
  const { code, view } = await lab.run("goal: g");
  expect([code, view.files.join("")]).toEqual([0, "abcdef"]);
  expect(model.turns[3].heard).toHaveLength(7);
});

test("reasoning and signatures are journalled, and go back to the model that wrote them alone", async ({ lab }) => {
  const detail = (fields) => ({ delta: { reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] } });
  const signature = { google: { thought_signature: "sig" } };
  const model = await inTurn(lab, [
    frames(
      { delta: { reasoning_content: "Let me " } },
      { delta: { reasoning_content: "see." } },
      ...[{ text: "Hm" }, { text: "m." }, { signature: "sealed" }].map(detail),
      piece({ index: 0, id: "x", function: { name: "shell", arguments: touch("a") }, extra_content: signature }),
      STOP,
    ),
    shell("true"),
    finish(),
  ]);
  await lab.run("goal: g\nlimits: {steps: 1}");
  await lab.json("resume", "test", "--limit", "steps=2");
  expect((await lab.json("resume", "test", "--limit", "steps=3", "--model", "openai/other")).code).toBe(0);
  const [same, other] = model.turns.slice(1).map(({ body }) => body);
  expect(same.messages[2]).toMatchObject({
    reasoning_content: "Let me see.",
    reasoning_details: [{ type: "reasoning.text", index: 0, text: "Hmm.", signature: "sealed" }],
    tool_calls: [{ extra_content: signature }],
  });
  expect(other.model).toBe("other");
  expect(JSON.stringify(other.messages)).not.toMatch(/reasoning|signature/);
});

test("Responses: encrypted reasoning and phases go back, and cached tokens are counted", async ({ lab }) => {
  const usage = { input: 900, output: 10, cached: 800 };
  const model = await inTurn(lab, [{ thinking: "t", text: "First.", ...shell("true"), usage }, finish("Done.")]);
  const { clone, view } = await lab.run(using("api: responses, params: {reasoning: {effort: low}}"));
  expect([clone("lead").result, view.tokens.cached]).toEqual(["Done.", 800]);
  const { input, reasoning } = model.turns[1].body;
  expect(reasoning).toEqual({ effort: "low" });
  expect(input.map(({ type, role }) => type ?? role)).toEqual([
    "user",
    "reasoning",
    "message",
    "function_call",
    "function_call_output",
  ]);
});

test("Anthropic: the ends of this request and the last are cached, and odd stops run nothing", async ({ lab }) => {
  const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}`;
  const stopped = (reason) =>
    frames(
      event("content_block_start", {
        index: 0,
        content_block: { type: "tool_use", id: "t", name: "shell", input: JSON.parse(touch("no")) },
      }),
      event("message_delta", { delta: { stop_reason: reason }, usage: { input_tokens: 9, output_tokens: 1 } }),
    );
  const overloaded = frames(event("error", { error: { type: "overloaded_error", message: "Overloaded" } }));
  const replies = [shell("true"), shell("true"), overloaded, stopped("pause_turn"), finish()];
  const model = await inTurn(lab, replies, "anthropic");
  const { code, view } = await lab.run("goal: g");
  expect([code, view.files]).toEqual([0, []]);
  const marked = model.turns[2].body.messages.flatMap(({ content }, at) => (content.at(-1).cache_control ? [at] : []));
  expect(marked).toEqual([2, 4]);
  expect(model.turns.at(-1).news).toContain("ended early");
});

test("a call in the text is run, one in thinking is not, and neither a broken one nor silence is success", async ({
  lab,
}) => {
  const written = (file) => `<tool_call>{"name": "shell", "arguments": ${touch(file)}}</tool_call>`;
  const model = await inTurn(lab, [
    { text: `Maybe ${written("thought")}</think>Now. ${written("said")}` },
    { text: `<think>${written("pondered")}</think>` },
    { text: '<tool_call>{"name": "shell", "arguments": {"command": "touch half</tool_call>' },
    httpError(400, "Failed to call a function", {}, "tool_use_failed"),
    frames({ error: { message: "Failed to call a function", code: "tool_use_failed" } }),
    finish(),
  ]);
  const { code, view } = await lab.run("goal: g");
  expect([code, view.files, view.clones[0].steps]).toEqual([0, ["said"], 6]);
  expect(model.turns[5].heard.join().match(/was empty|could not be read/g)).toEqual([
    "was empty",
    ...Array(3).fill("could not be read"),
  ]);
});

test("an error frame, a reset and a stall are each discarded and tried again, and each is charged for", async ({
  lab,
}) => {
  const half = piece({ index: 0, id: "x", function: { name: "shell", arguments: touch("no") } });
  const hang = (then) => ({
    raw: (response) =>
      response.writeHead(200).write(`data: ${JSON.stringify({ choices: [half] })}\n\n`, () => then(response)),
  });
  const model = await lab.model(
    () =>
      [frames(half, { error: { message: "upstream died" } }), hang((response) => response.destroy()), hang(() => {})][
        model.turns.length - 1
      ] ?? finish(),
  );
  const { code, view } = await lab.run(using("timeout: 3s"));
  expect([code, view.files, view.clones[0].steps, view.estimated]).toEqual([0, [], 1, true]);
  expect(view.tokens.input).toBeGreaterThan(1500);
  expect(
    lab
      .log("lead")
      .map(({ msg }) => msg)
      .join(),
  ).toMatch(/upstream died.*failed at.*sent nothing for 3s/s);
  expect(lab.said("lead", "waiting")).toContain("still waiting for openai/scripted's reply after 1.5s");
});

test("usage that is all zeros is estimated, and labelled so", async ({ lab }) => {
  await lab.model({ lead: { ...finish(), usage: { input: 0, output: 0 } } });
  const { view } = await lab.run("goal: g");
  expect([view.estimated, view.tokens.input > 500, view.tokens.output > 5]).toEqual([true, true, true]);
  expect((await lab.roslin("ps", "test")).stdout).toContain("(partly estimated)");
});

test("a field that a server refuses is swapped, lowered or left out, once for all clones", async ({ lab }) => {
  const model = await lab.model(({ body, step }) => {
    if (body.max_tokens)
      return httpError(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    if (body.max_completion_tokens > 4096) return httpError(400, "max_completion_tokens is too large: at most 4096");
    const flat = JSON.stringify({ detail: "stream_options: Extra inputs are not permitted" });
    if (body.stream_options) return { raw: (response) => response.writeHead(422).end(flat) };
    return step === 1 ? shell("true") : finish();
  });
  expect((await lab.run("clones: {a: g}\ngoal: g")).code).toBe(0);
  expect(model.turns).toHaveLength(3 + 4);
});

test("a server that refuses tools is asked for calls as text, from then on", async ({ lab }) => {
  const written = (name, input) => ({
    text: `<tool_call>\n${JSON.stringify({ name, arguments: input })}\n</tool_call>`,
  });
  const model = await lab.model(({ tools, news }) => {
    if (tools.length > 0) return httpError(400, "registry/gemma does not support tools");
    return news.includes("Your goal")
      ? written("shell", { command: "echo '</tool_call>'" })
      : written("finish", { result: "ok" });
  });
  expect((await lab.run("goal: g")).clone("lead")).toMatchObject({ result: "ok", steps: 2 });
  expect(model.turns.map(({ body }) => body.messages.map(({ role }) => role[0]).join(""))).toEqual([
    "su",
    "suauau",
    "suauauau",
  ]);
  expect(model.turns[2].system).toContain("- write(path: string, content: string)");
  expect(model.turns[2].news).toBe("<tool_response>\n</tool_call>\n[exit code 0]\n</tool_response>");

  expect((await lab.run(using("tool_calls: text", "goal: g\ncheck: test 1"), "--name", "told")).code).toBe(0);
  expect(model.turns[3].news).toBe("Your goal:\ng");
  expect(model.turns).toHaveLength(5);
  expect((await lab.run(using("tool_calls: native"), "--name", "forced")).view.reason).toContain(
    "does not support tools",
  );
});

test("llama.cpp's server, which would drop the tools in silence, gets text calls and a grammar", async ({ lab }) => {
  const model = await lab.model(() => ({ text: "done" }));
  model.pages["/v1/models"] = { data: [{ id: "scripted", owned_by: "llamacpp" }] };
  model.pages["/props"] = {
    default_generation_settings: { n_ctx: 8192 },
    chat_template_caps: { supports_tools: false },
  };
  await lab.run("goal: g");
  expect([model.turns[0].tools, model.turns[0].body.grammar]).toEqual([
    [],
    expect.stringMatching(/^root ::= .*"edit/s),
  ]);
});

test("the fixed prompt is under 2,500 tokens, or 1,200 for a small model, and holds only usable tools", async ({
  lab,
}) => {
  const model = await lab.model(() => finish());
  await lab.run("models: {other: {id: scripted}}\ngoal: g");
  await lab.run(using("tool_calls: text"), "--name", "text");
  await lab.run("goal: g\nlimits: {clones: 0}", "--name", "alone");
  await lab.run(using("context: 8k"), "--name", "small");
  const [native, text, alone, small] = model.turns;
  expect(native.tools).toHaveLength(16);
  expect(encode(native.system + JSON.stringify(native.body.tools)).length).toBeLessThan(2500);
  expect(encode(small.system + JSON.stringify(small.body.tools)).length).toBeLessThan(1200);
  expect(encode(JSON.stringify(text.body.messages)).length).toBeLessThan(1200);
  expect(native.tools.filter((name) => !alone.tools.includes(name))).toEqual(["clone", "send"]);
});

test("each clone has its own model and parameters, and a cheaper one writes the summaries", async ({ lab }) => {
  const model = await lab.model(({ tools, clone, step }) => {
    if (tools.length === 0) return { text: "short" };
    const first =
      clone === "a" ? together(shell("seq 3000"), call("clone", { name: "c", goal: "g", model: "cold" })) : null;
    return (step === 1 && first) || finish();
  });
  const goal = `
models: {cold: {id: one, params: {temperature: 0, max_tokens: 321}}, cheap: {id: small}}
utility_model: cheap
output: summary
clones: {a: {goal: g, model: openai/two}}`;
  expect((await lab.run(goal)).code).toBe(0);
  const used = model.turns.map(
    ({ clone, tools, body }) => `${clone} ${tools.length > 0 ? "turn" : "summary"} ${body.model}`,
  );
  expect(new Set(used)).toEqual(new Set(["a turn two", "a summary small", "c turn one"]));
  expect(model.turnsOf("c")[0].body).toMatchObject({ temperature: 0, max_tokens: 321 });
});

test("when a model is out or refuses its key, its fallbacks take over in turn, in their own protocols", async ({
  lab,
}) => {
  const first = await lab.model(({ step }) =>
    step === 1 ? shell("echo 1") : httpError(500, "down", { "retry-after": "0" }),
  );
  const second = await another(() => httpError(401, "who?"));
  const third = await another({ lead: [null, shell("echo 2"), ({ heard }) => finish(heard.slice(1).join())] });
  const { clone } = await lab.run(`
models:
  main: {id: scripted, fallback: spare}
  spare: {id: s, base_url: "${second.url}", fallback: main}
  last: {provider: anthropic, id: l, base_url: "${third.url}"}
model: main
fallback: [last]
goal: g`);
  expect(clone("lead").result).toBe("1\n[exit code 0],2\n[exit code 0]");
  expect([first, second, third].map(({ turns }) => turns.length)).toEqual([1 + 3, 1, 2]);
  expect(lab.said("lead").filter((words) => words.endsWith("Going on with the next model"))).toHaveLength(2);
});

test.for([
  [401, "Incorrect API key", "Check OPENAI_API_KEY in the environment"],
  [404, "The model does not exist", "Check the model's id"],
  [400, "wrong is not a valid model ID", "Check the model's id"],
])("%i: a wrong key or id stops the swarm once, not once for each clone", async ([status, said, fix], { lab }) => {
  const model = await lab.model(({ body }) => (body.model === "wrong" ? httpError(status, said) : finish()));
  const { code, view, stderr } = await lab.run("model: openai/wrong\nclones: {c: {goal: g, count: 6}}");
  expect([code, view.reason]).toEqual([3, expect.stringContaining(`${said}. ${fix}`)]);
  expect(stderr.split(said)).toHaveLength(2);
  expect(model.turns.length).toBeLessThan(6);
  expect((await lab.json("resume", "test", "--model", "openai/right")).code).toBe(0);
});

test("--debug records each request as it was sent, and its reply", async ({ lab }) => {
  const model = await inTurn(lab, [httpError(503, "later", { "retry-after": "0" }), finish("fine")]);
  await lab.run("goal: g", "--debug");
  const records = lab.log("lead.debug");
  expect(records.map(({ type }) => type)).toEqual(["request", "error", "request", "reply"]);
  expect(records[2].body).toEqual(model.turns[1].body);
  expect(records[3].message.calls[0].arguments).toBe('{"result":"fine"}');
});

test("with no model and no terminal, run lists the choices", async ({ lab }) => {
  const { code, view } = await lab.run("goal: g");
  expect([code, view.error.code]).toEqual([2, "no_model"]);
  expect(view.error.message).toMatch(/ANTHROPIC_API_KEY.*--base-url.*Ollama.*--model local/s);
});
