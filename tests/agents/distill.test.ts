import { readFileSync, rmSync } from "node:fs";
import { call, finish, gate, shell, test, together, until } from "@roslin/testkit";
import { expect } from "vitest";

test("a distilled swarm repeats its job with no request, and wakes only the model whose input has changed", async ({
  lab,
}) => {
  let script = {
    lead: [
      together(
        shell("ls"),
        shell("no-such-program"),
        shell("mkdir -p out && cd out"),
        call("write", { path: "head.txt", content: "# ${{ raw }}\nTotal: ?" }),
      ),
      together(call("clone", { name: "adder", goal: "Add up the numbers", check: "test -s sum" }), call("wait")),
      together(call("edit", { path: "head.txt", old: "?", new: "below\n" }), shell("cat head.txt ../sum > report")),
      finish(),
    ],
    adder: [shell("awk '{ s += $1 } END { print s }' numbers.txt > sum"), finish()],
    "side-1": [shell('echo "$ITEM" > side'), finish()],
  };
  const model = await lab.model((turn) => script[turn.clone][turn.step - 1]);
  const start = (name, numbers) => {
    rmSync(lab.path("workspace"), { recursive: true, force: true });
    lab.write(`workspace/${name}`, numbers);
  };
  start("numbers.txt", "1\n2\n");
  await lab.run("clones: {side: {each: [x], goal: g, check: test -s side}}\ngoal: Report\ncheck: test -s out/report");
  const report = lab.read("out/report");
  expect(report).toBe("# ${{ raw }}\nTotal: below\n3\n");

  expect(await lab.roslin("distill", "test", "--out", "goals/again.yaml")).toMatchObject({ code: 0, stderr: "" });
  expect(readFileSync(lab.path("goals/again.yaml"), "utf8")).not.toMatch(/no-such-program|- ls/);
  const asked = model.turns.length;
  for (const isFresh of [true, false]) {
    if (isFresh) start("numbers.txt", "1\n2\n");
    const { view, clone } = await lab.json("run", "goals/again.yaml");
    expect(view).toMatchObject({ status: "succeeded", tokens: { input: 0, output: 0 } });
    expect(clone("adder")).toMatchObject({ parent: "lead", checked: true });
    expect([lab.read("out/report"), lab.read("side"), model.turns.length]).toEqual([report, "x\n", asked]);
  }

  start("numbers.csv", "3,4\n");
  script = { adder: [shell("awk -F, '{ print $1 + $2 }' numbers.csv > sum"), finish()] };
  expect((await lab.json("run", "goals/again.yaml")).code).toBe(0);
  expect(lab.read("out/report")).toBe(report.replace("3", "7"));
  expect(model.turns.slice(asked).map(({ clone }) => clone)).toEqual(["adder", "adder"]);
  expect(model.turns[asked].news).toContain("numbers.txt");
});

test("the first of a race to pass its check is merged, and the rest stop at once", async ({ lab }) => {
  const othersAreBusy = gate();
  const model = await lab.model({
    "fix-1": [shell(`echo slow > answer; touch one; ${lab.sleep}`, 600)],
    "fix-2": [() => othersAreBusy.opened.then(() => shell("echo right > answer")), finish("fixed")],
    "fix-3": [shell("echo wrong > answer"), call("finish", { result: "no idea", failed: true })],
  });
  const run = lab.launch(`clones:
  fix: {race: 3, goal: g, check: grep -q right answer, personality: [auditor, explorer]}
  next: {after: fix, commands: [cp answer copy]}`);
  await lab.reaches("failed", "test/fix-3");
  await until(() => lab.sleepers() === 1);
  othersAreBusy.open();
  const { view, clone, code } = await run.outcome;
  expect([code, ...view.clones.map(({ status }) => status)]).toEqual([
    0,
    "stopped",
    "succeeded",
    "failed",
    "succeeded",
  ]);
  expect(clone("fix-1").reason).toBe("fix-2 won the race");
  expect([view.files.sort(), lab.read("copy"), lab.sleepers()]).toEqual([["answer", "copy"], "right\n", 0]);
  expect(model.turnsOf("fix-1")[0].system).not.toBe(model.turnsOf("fix-2")[0].system.replace("fix-2", "fix-1"));
  expect((await lab.roslin("distill", "test")).stdout).toMatch(/ fix:\n.*echo right/s);
});

test("of racers that all pass together, exactly one is merged, and a race that nobody wins fails", {
  tags: "slow",
}, async ({ lab }) => {
  const { view } = await lab.run('race: 4\ncommands: [touch "$CLONE"]\ncheck: test -e "$CLONE"');
  expect(view.status).toBe("succeeded");
  expect(view.files).toHaveLength(1);
  expect(view.clones.filter(({ status }) => status === "succeeded").map(({ name }) => name)).toEqual(view.files);
  expect((await lab.run("race: 2\ncommands: [true]\ncheck: false", "--name", "lost")).code).toBe(1);
});

test("a template shapes what a model spawns, and a LoopGPT agent runs with what it knew", async ({ lab }) => {
  const model = await lab.model({
    lead: [together(call("clone", { name: "kid", goal: "count", role: "a clerk" }), call("wait")), finish()],
    kid: [finish("12"), shell("touch kid.txt"), finish("12")],
  });
  const { clone } = await lab.run(`goal: g
template:
  role: <ROLE> named <NAME>
  check: test -e "$CLONE.txt"
  tools: [shell]
  result: {schema: {type: integer}}`);
  expect(clone("kid")).toMatchObject({ checked: true, data: 12, steps: 3 });
  expect(model.turnsOf("kid")[0]).toMatchObject({
    system: expect.stringContaining("a clerk named kid"),
    tools: ["shell", "finish"],
  });

  const agent = {
    class: "Agent",
    type: "agent",
    name: "Old",
    goals: ["Find the lighthouse"],
    plan: ["Sail north"],
    memory: { docs: ["The lighthouse is on Fair Isle"] },
  };
  lab.write(
    "agent.json",
    JSON.stringify({ ...agent, model: { class: "OpenAIModel", model: "scripted", api_key: "sk-old-0123456789" } }),
  );
  const asked = model.turns.length;
  expect(await lab.roslin("run", "agent.json", "--sandbox", lab.sandbox)).toMatchObject({
    stderr: expect.stringContaining("1 API key"),
  });
  expect(model.turns[asked]).toMatchObject({
    system: expect.stringContaining("Sail north"),
    news: expect.stringContaining("Fair Isle"),
  });
});

test("a distilled goal never repeats an answer over other input", { tags: "slow" }, async ({ lab }) => {
  const count = (news) => Number(/\d+(?= rows\n)/.exec(news)?.[0] ?? /^\d+/.exec(news)[0]);
  const model = await lab.model(({ clone, step, news }) => {
    if (step === 1) return shell(clone === "piped" ? "cat rows | wc -l" : "wc -l rows");
    if (step === 3) return finish();
    if (clone === "typed") return finish(JSON.stringify({ count: count(news) }));
    return call("write", { path: `${clone}.txt`, content: `${count(news)} in all` });
  });
  lab.write("workspace/rows", "a\nb\n");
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

test("a distilled goal wakes its model for any input that a text came from, and spares the user's later edits", {
  tags: "slow",
}, async ({ lab }) => {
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
