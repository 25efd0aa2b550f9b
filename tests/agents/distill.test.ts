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
  await lab.client();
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
    "fix-2": [() => othersAreBusy.opened.then(() => shell("echo right > answer")), finish("mended")],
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

test("of racers that all pass together, exactly one is merged, and a race that nobody wins fails", async ({ lab }) => {
  await lab.client();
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
  await lab.client();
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
