import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { Roslin, z } from "@roslin/library";
import { Brokers, call, finish, NATS_SERVER, obtain, shell, test, until } from "@roslin/testkit";
import { expect } from "vitest";

test("a reply with no call is answered once, and a question is never a success", async ({ lab }) => {
  const question = { text: "I could not commit. Which name should I use?" };
  const model = await lab.model({
    asks: [question, call("ask", { to: "user", text: "Which?" })],
    insists: [question, question],
    guarded: Array(2).fill({ text: "`git commit` failed. Which name?\n\n1. Ann\n2. Bo" }),
    plain: [{ text: "Let me look." }, shell("true"), { text: "It is 4." }, { text: "Done." }],
    checked: [{ text: "Done." }],
  });
  const { code, view } = await lab.run(
    "clones: {asks: g, insists: g, guarded: {goal: g, check: 'true'}, plain: g, checked: {goal: g, check: 'true'}}",
  );
  expect([code, ...view.clones.map(({ status }) => status)]).toEqual([
    3,
    "waiting",
    "failed",
    "failed",
    "succeeded",
    "succeeded",
  ]);
  expect(view.clones[3].result).toBe("It is 4.");
  expect(model.turnsOf("plain")[1].news).toMatch(/call finish.*failed: true.*call ask/);
});

test("a distilled goal never repeats an answer over other input", async ({ lab }) => {
  const count = (news) => Number(/\d+(?= rows\n)/.exec(news)?.[0] ?? /^\d+/.exec(news)[0]);
  const model = await lab.model(({ clone, step, news }) => {
    if (step === 1) return shell(clone === "piped" ? "cat rows | wc -l" : "wc -l rows");
    if (step === 3) return finish();
    if (clone === "typed") return finish(JSON.stringify({ count: count(news) }));
    return call("write", { path: `${clone}.txt`, content: `${count(news)} in all` });
  });
  lab.write("workspace/rows", "a\nb\n");
  await lab.client();
  await lab.run(`clones:
  typed: {goal: g, check: test -s rows, result: {schema: {type: object, required: [count]}}}
  looked: {goal: g, check: test -s looked.txt}
  piped: {goal: g, check: test -s piped.txt}`);
  await lab.roslin("distill", "test", "--out", "again.yaml");
  const again = async () => {
    const asked = model.turns.length;
    for (const name of ["looked", "piped"]) rmSync(lab.path("workspace", `${name}.txt`));
    const { clone } = await lab.json("run", "again.yaml");
    const woken = [...new Set(model.turns.slice(asked).map((turn) => turn.clone))].sort();
    return [clone("typed").data.count, lab.read("looked.txt"), lab.read("piped.txt"), woken];
  };
  expect(await again()).toEqual([2, "2 in all", "2 in all", ["typed"]]);
  lab.write("workspace/rows", "a\nb\nc\n");
  expect(await again()).toEqual([3, "3 in all", "3 in all", ["looked", "piped", "typed"]]);
});

test("a distilled goal hands over where a step cannot be repeated, and for a result", async ({ lab }) => {
  lab.write("t.js", 'export default { name: "file_ticket", description: "d", run: () => "filed" };');
  await lab.model({
    a: [shell("touch one"), call("file_ticket"), shell("touch two"), finish()],
    b: [shell("touch three; echo 7"), finish("7")],
  });
  await lab.run("tools: [./t.js]\nclones: {a: g, b: {goal: g, result: {schema: {type: integer}}}}");
  expect((await lab.roslin("distill", "test")).stdout).toMatch(
    /touch one\n +- handover: .*touch three; echo 7\n +- handover: /s,
  );
  const { view } = await lab.run("commands: [touch x, handover: Count them]", "--name", "n", "--model", "none");
  expect(view.clones[0]).toMatchObject({ status: "failed", reason: expect.stringContaining("Count them") });
});

test("a result has to pass its schema's formats and refinements, also after a resume", async ({ lab }) => {
  const result = (day, count) => finish(JSON.stringify({ day, count }));
  const model = await lab.model({
    lead: [result("2026-02-30", 2), result("2026-02-03", 3), call("ask", { text: "Even" }), result("2026-02-03", 4)],
  });
  const schema = z.object({
    day: z.iso.date(),
    count: z.number().refine(async (count) => count % 2 === 0, "has to be even"),
  });
  const roslin = new Roslin({ cwd: lab.folder, env: lab.env });
  const { swarm } = await roslin.run({ goal: "g", sandbox: lab.sandbox, result: { schema } });
  expect(model.turns.slice(1).map(({ news }) => news)).toEqual([
    expect.stringContaining("result/day"),
    expect.stringContaining("result/count: has to be even"),
  ]);
  await expect(roslin.open(swarm).resume()).rejects.toThrow('"schemas"');
  const opened = roslin.open(swarm, { schemas: [schema] });
  await opened.answer("Yes");
  expect((await opened.wait()).data).toEqual({ day: "2026-02-03", count: 4 });
  await expect(roslin.run({ file: "g.yaml", approve: "always" })).rejects.toThrow('cannot stand beside "file"');
  await roslin.close();
});

test("words are sent as they were typed, or the command fails", async ({ lab }) => {
  const model = await lab.model(() => call("ask", { text: "Well" }));
  await lab.client();
  await lab.run("goal: g", "--name", "help", "--detach");
  const texts = [
    ["please", "help"],
    ["-h is broken"],
    ['"quoted"'],
    ["- a", "-"],
    ["--now", "false", "alarm"],
    ["--", "--json"],
  ];
  for (const words of texts) expect((await lab.roslin("tell", "help", ...words)).code).toBe(0);
  for (const words of [
    ["use", "--json", "output"],
    ["try", "--help"],
    ["try", "--version"],
  ])
    expect((await lab.roslin("tell", "help", ...words)).code).toBe(2);
  const heard = await until(
    () =>
      model.turns
        .at(-1)
        ?.heard.join("\n")
        .match(/.*--json.*/s)?.[0],
  );
  for (const text of ["please help", "-h is broken", '"quoted"', "- a -", "false alarm"]) expect(heard).toContain(text);
  expect(heard).not.toMatch(/output|try/);
  expect((await lab.json("stop", "help")).view.swarm).toBe("help");
  expect((await lab.roslin("tell", "--help")).stdout).toContain("Send an instruction");
});

test("the list of changed files is whole, however many others there are", async ({ lab }) => {
  mkdirSync(lab.path("workspace/z/deep"), { recursive: true });
  for (let at = 0; at < 100_100; at++) writeFileSync(lab.path("workspace", String(at)), "");
  expect((await lab.run("commands: [touch z/deep/made]")).view.files).toContain("z/deep/made");
});

test("a resume that nobody follows is refused while the limit stands, with the command that raises it", async ({
  lab,
}) => {
  await lab.model(({ step }) => (step === 1 ? shell("true") : finish()));
  await lab.client();
  await lab.run("goal: g\nlimits: {steps: 1}");
  const refusal = { code: "conflict", message: expect.stringContaining("roslin resume test --limit steps=2") };
  for (const target of ["test", "test/lead"])
    expect((await lab.json("resume", target, "--detach")).view.error).toEqual(refusal);
  expect((await (await lab.nats()).request("roslin.v1.api.resume", '{"swarm": "test"}')).json().error).toEqual(refusal);
  await lab.roslin("resume", "test", "--detach", "--limit", "steps=2");
  await lab.reaches("succeeded");
});

test("up runs a supervisor on a broker that has none", async ({ lab }) => {
  const program = await obtain(NATS_SERVER, lab.env, () => {});
  const brokers = await Brokers.start({ program, folder: lab.path("nats"), count: 1 });
  lab.env.ROSLIN_NATS_URL = brokers.url;
  await lab.serve("up", "--accept", "all", "--slots", "1");
  expect((await lab.run("commands: [true]")).code).toBe(0);
  await brokers.close();
});

test("a distilled goal wakes its model for any input that a text came from, and spares the user's later edits", async ({
  lab,
}) => {
  const write = (path, content) => call("write", { path, content });
  const steps = {
    listed: [shell("ls d"), write("list", "one")],
    failed: [shell("grep -c c rows"), shell("echo 0 | tee count")],
    sorted: [shell("sort rows | tail -1"), write("last", "b")],
    rewrote: [call("read", { path: "code.js" }), write("code.js", "// title\nold\n")],
  };
  let script = ({ clone, step }) => steps[clone][step - 1] ?? finish();
  const model = await lab.model((turn) => script(turn));
  const prepare = (files) => Object.entries(files).map(([name, text]) => lab.write(`workspace/${name}`, text));
  const original = { "d/one": "", rows: "a\nb\n", "code.js": "old\n" };
  prepare(original);
  await lab.client();
  await lab.run(`clones: {${Object.keys(steps).map((name) => `${name}: g`)}}`);
  await lab.roslin("distill", "test", "--out", "again.yaml");
  script = () => finish();
  const woken = async (files) => {
    prepare(files);
    const asked = model.turns.length;
    await lab.json("run", "again.yaml");
    return model.turns
      .slice(asked)
      .map(({ clone }) => clone)
      .sort();
  };
  expect(await woken(original)).toEqual([]);
  expect(await woken({ "d/two": "", rows: "a\nb\nc\n", "code.js": "mine\n" })).toEqual(Object.keys(steps).sort());
  expect(lab.read("code.js")).toBe("mine\n");
});

test("a Zod schema takes what Zod takes, and needs its program only for what JSON Schema cannot say", async ({
  lab,
}) => {
  await lab.model(() => finish(JSON.stringify({ code: "ABC", price: 0.07, link: "https://example.org" })));
  const roslin = new Roslin({ cwd: lab.folder, env: lab.env });
  const plain = z.object({ code: z.string(), price: z.number().multipleOf(0.01), link: z.url() });
  const run = (schema, detach) => roslin.run({ goal: "g", sandbox: lab.sandbox, result: { schema } }, { detach });
  expect((await run(plain, true)).status).toBe("succeeded");
  expect((await run(plain.extend({ code: z.string().regex(/^abc$/i) }), false)).status).toBe("succeeded");
  await roslin.close();
});
