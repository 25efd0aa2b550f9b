import { existsSync } from "node:fs";
import { call, finish, shell, test, together, until } from "@roslin/testkit";
import { expect } from "vitest";

test("nothing runs before consent, a denial changes course, and consent can be given ahead", async ({ lab }) => {
  const model = await lab.model({
    lead: [
      together(shell("touch bad"), shell("touch worse")),
      call("write", { path: "f", content: "one\n" }),
      call("edit", { path: "f", old: "one", new: "two\nthree" }),
      call("shell", { commands: ["touch a", "touch b", "touch c", "touch d"] }),
      together(call("read", { path: "f" }), finish()),
    ],
  });
  const first = await lab.run("goal: g\napprove: always");
  expect(first).toMatchObject({ code: 3, view: { files: [], questions: [{ action: "run", text: "touch bad" }] } });
  expect(first.view.questions[0].commands[0]).toBe("roslin approve test/lead --question 1");

  await lab.roslin("deny", "test/lead", "Write f instead");
  expect(await lab.question(2)).toMatchObject({ action: "write f", text: "one\n" });
  expect(model.turns[1].news).toMatch(/did not allow this.*Write f instead\nThis was not done/s);
  const stale = await lab.roslin("approve", "test/lead", "--question", "1");
  expect(stale).toMatchObject({ code: 2, stderr: expect.stringContaining("Question 1 is not open") });
  await lab.roslin("approve", "test");
  expect(await lab.question(3)).toMatchObject({ action: "edit f", text: "- one\n+ two\n+ three" });
  expect(lab.read("f")).toBe("one\n");
  await lab.roslin("approve", "test", "--next", "2");
  expect(await lab.question(5)).toMatchObject({ text: "touch b" });
  await lab.roslin("approve", "test", "--always");
  expect(await lab.json("wait", "test")).toMatchObject({ code: 0, view: { files: ["a", "b", "c", "d", "f"] } });
});

test("children inherit the policy but not a consent, and cannot slip a command into a check or a job", async ({
  lab,
}) => {
  const model = await lab.model({
    lead: [call("clone", { name: "kid", goal: "g", check: "ls && rm -f x" }), call("wait"), finish()],
    kid: [shell("echo rm; touch x y"), shell("sh"), call("job", { input: "rm y" }), shell("ls | xargs rm"), finish()],
  });
  const running = lab.launch("goal: g\napprove: [rm *]\nlimits: {answer_time: none}");
  expect(await lab.question(1)).toMatchObject({ clone: "lead", text: "ls && rm -f x" });
  await lab.roslin("approve", "test", "--always");
  expect(await lab.question(2)).toMatchObject({ clone: "kid", action: "type into a job", text: "rm y" });
  await lab.roslin("deny", "test");
  expect(await lab.question(3)).toMatchObject({ clone: "kid", text: "ls | xargs rm" });
  // An instruction withdraws the question, so that the model hears it at once.
  await lab.roslin("tell", "test/kid", "Leave them");
  expect(await running.outcome).toMatchObject({ code: 0, view: { files: ["y"], questions: [] } });
  expect(model.turnsOf("kid")[4].news).toMatch(/the user spoke first.*Leave them/s);
});

test("the goal's own commands ask too, and one consent runs a command once, whatever is killed", {
  tags: "own-stack",
}, async ({ lab }) => {
  const goal =
    "commands: ['echo x >> n; until [ -e go ]; do sleep 0.05; done', touch later]\nlimits: {answer_time: none}";
  const running = lab.launch(goal, "--approve", "always");
  await lab.question(1);
  process.kill(lab.processes("supervisor.js")[0].pid, "SIGKILL");
  expect((await lab.roslin("approve", "test")).code).toBe(0);
  await until(() => lab.read("n"));
  process.kill(lab.cloneProcesses()[0].pid, "SIGKILL");
  lab.write("workspace/go", "");
  expect(await lab.question(2)).toMatchObject({ text: "touch later" });
  await lab.roslin("deny", "test", "Not now");
  const { code, clone } = await running.outcome;
  expect([code, lab.read("n"), clone("lead").reason]).toEqual([1, "x\n", "`touch later` was denied: Not now"]);
});

test("a denied setup stops the plan, and consent does not outlast an urgent instruction or a new policy", async ({
  lab,
}) => {
  const write = call("write", { path: "./config/../config/x", content: "" });
  const model = await lab.model({ lead: [write, write, call("ask", { text: "?" }), write, finish()] });
  const goal = (policy) => `goal: g\nsetup: [touch s]\ncommands: [echo > planned]\napprove: [${policy}]`;
  await lab.run(goal("touch *, write config/*"), "--detach");
  const client = await lab.client();
  const reply = (reply) => client.call("reply", { id: String(Math.random()), swarm: "test", reply });
  await lab.question(1);
  await reply({ type: "denied", feedback: "Use staging" });
  await lab.question(2);
  await lab.roslin("pause", "test");
  await reply({ type: "approved", covers: "all" });
  await client.call("tell", { id: "now", swarm: "test", text: "Not yet", now: true });
  await lab.roslin("resume", "test", "--detach");
  await lab.question(4);
  expect(model.turns.map(({ news }) => news)).toEqual([
    expect.stringContaining("Use staging"),
    expect.stringContaining("spoke first"),
    "Saved ./config/../config/x (0 bytes).",
  ]);
  await lab.roslin("resume", "test", "--detach", "--file", lab.write("new.yaml", goal("write *")));
  await reply({ type: "answered", from: null, text: "!" });
  expect(await lab.question(5)).toMatchObject({ kind: "approval" });
  expect(existsSync(lab.path("workspace", "planned"))).toBe(false);
});
