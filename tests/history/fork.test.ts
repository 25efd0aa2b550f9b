import { existsSync, readdirSync } from "node:fs";
import { call, finish, gate, ISOLATED, shell, test, together } from "@roslin/testkit";
import { expect } from "vitest";
import { repository } from "../repositories/repository.ts";

/** What a provider's cache is keyed by, in order. */
function prefixOf({ body: { tools, system, messages } }, length = messages.length) {
  const unmarked = (key, value) => (key === "cache_control" ? undefined : value);
  return JSON.stringify([tools, system, messages.slice(0, length)], unmarked);
}

test("a fork goes on from a step with the same prefix, on a branch of its own, and outlives its original", async ({
  lab,
}) => {
  const sh = repository(lab, { README: "hello\n" });
  const model = await lab.model(({ swarm, clone, step }) => {
    if (clone === "first") return [shell("touch first"), finish()][step - 1];
    const [kept, original] = [
      [shell("echo 1 > f"), shell("echo 2 >> f")],
      [shell("echo bad >> f"), finish()],
    ];
    return [...kept, ...(swarm === "test" ? original : [shell("cat f ready; echo good >> f"), finish(), finish()])][
      step - 1
    ];
  }, "anthropic");
  const goal =
    "workspace: {branch: fix, check: test -e README}\nsetup: echo set up > ready\ngoal: Do it\nclones: {first: Begin}";
  await lab.run(goal);
  const [original, tip] = [(await lab.json("ps", "test")).view, sh("git rev-parse fix")];
  expect((await lab.roslin("diff", "test/lead", "--at", "3")).stdout).toMatch(/ 2\n\+bad\n$/);
  expect((await lab.roslin("diff", "test/lead", "--at", "5")).stderr).toContain("lead has taken 4 steps");

  const forked = await lab.json("fork", "test/lead", "--at", "2", "--tell", "Be good", "--name", "again");
  expect([forked.code, forked.clone("lead").steps, forked.view.tokens.output]).toEqual([0, 4, 20]);
  const [, second, third] = model.turnsOf("lead");
  const [first, next] = model.turns.filter(({ swarm }) => swarm === "again");
  expect(prefixOf(first, second.body.messages.length + 1)).toBe(prefixOf(third, second.body.messages.length + 1));
  expect(first.news).toMatch(/children.*jobs, installed packages.*Be good/s);
  expect(next.news).toContain("1\n2\nset up");
  expect(sh("git show fix-fork:f; git log --format=%s fix-fork")).toBe("1\n2\ngood\nDo it\nBegin\nfirst");
  expect([{ ...(await lab.json("ps", "test")).view, disk: 0 }, sh("git rev-parse fix")]).toEqual([
    { ...original, disk: 0 },
    tip,
  ]);

  await lab.json("fork", "again", "--at", "0", "--name", "third");
  expect((await lab.roslin("rm", "third")).code).toBe(0);
  expect((await lab.roslin("rm", "test")).code).toBe(0);
  expect((await lab.roslin("diff", "again/lead", "--at", "2")).stdout).toMatch(/ 1\n\+2\n$/);
  expect((await lab.json("fork", "again", "--at", "4", "--name", "last")).code).toBe(0);
  expect(model.turns.at(-1)).toMatchObject({
    swarm: "last",
    step: 5,
    news: expect.stringContaining("ended at this call"),
  });
});

test("a fork of a child keeps its tools, is told of its own children, and leaves the folder alone", async ({ lab }) => {
  const held = gate();
  const spawn = (name) => call("clone", { name, goal: "g" });
  const model = await lab.model({
    lead: [spawn("child"), call("wait"), finish()],
    child: [
      together(shell("touch mine"), spawn("grandchild")),
      ({ swarm }) => (swarm === "test" ? call("wait") : finish()),
      finish(),
    ],
    grandchild: [
      shell("touch theirs"),
      ({ swarm }) => (swarm === "test" ? held.opened.then(() => finish()) : finish()),
    ],
  });
  const run = lab.launch(`${ISOLATED}goal: g\nlimits: {depth: 2}`);
  await lab.reaches("waiting", "test/child");
  const unended = await lab.roslin("fork", "test/child", "--at", "2");
  expect([unended.code, unended.stderr]).toEqual([2, expect.stringContaining("has not ended")]);
  for (const clone of ["child", "grandchild"]) {
    const forked = await lab.json("fork", `test/${clone}`, "--at", "1", "--name", `of-${clone}`);
    expect([forked.code, forked.view.withheld]).toEqual([0, expect.stringContaining("it is a fork")]);
    const [first, ...later] = model.turnsOf(clone);
    expect(prefixOf(later.at(-1), first.body.messages.length)).toBe(prefixOf(first));
  }
  expect(model.turnsOf("child").at(-1).news).toContain("grandchild stopped (it was left behind)");
  expect(existsSync(lab.path("workspace", "mine"))).toBe(false);
  held.open();
  expect((await run.outcome).code).toBe(0);
  await lab.roslin("pull", "of-child", "--to", "apart");
  expect(readdirSync(lab.path("apart"))).toEqual(["mine"]);
});

test("a fork of a goal file's commands runs the rest, and asks for consent again", async ({ lab }) => {
  const run = lab.launch(
    `${ISOLATED}commands: [echo 1 >> f, touch g, echo 3 >> f]\napprove: [touch]\nlimits: {answer_time: 1h}`,
  );
  await lab.question(1).then(() => lab.roslin("approve", "test"));
  await run.outcome;
  await lab.roslin("fork", "test", "--at", "1", "--name", "again", "--detach");
  expect((await lab.reaches("waiting", "again")).questions).toMatchObject([{ text: "touch g" }]);
  await lab.roslin("approve", "again");
  await lab.roslin("wait", "again");
  expect((await lab.roslin("diff", "again")).stdout).toMatch(/@@\n\+1\n\+3\ndiff/);
});

test("a fork can change its model, and one that cannot start is not kept", { tags: ["own-stack"] }, async ({ lab }) => {
  await lab.client();
  const model = await lab.model({ lead: [shell("touch a"), finish(), finish()] });
  await lab.run(`${ISOLATED}goal: old`);
  await lab.roslin("resume", "test", "--goal", "new", "--check", "true");
  const refused = await lab.roslin("fork", "test", "--at", "1", "--model", "anthropic/x");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("ANTHROPIC_API_KEY")]);
  expect(await (await lab.client()).list()).toHaveLength(1);
  const forked = await lab.json("fork", "test", "--at", "1", "--model", "openai/other");
  expect([forked.code, forked.clone("lead").checked, model.turns.at(-1).body.model]).toEqual([0, false, "other"]);
});

test("a fork takes a new limit over its clone's own, and needs the files of its step", async ({ lab }) => {
  await lab.model({ a: [shell("touch one"), shell("touch two"), shell("touch three"), finish()] });
  expect((await lab.run(`${ISOLATED}clones: {a: {goal: g, limits: {steps: 1}}}`)).code).toBe(3);
  expect((await lab.json("fork", "test/a", "--at", "1", "--limit", "steps=5")).code).toBe(0);
  await lab.roslin("export", "test", "--out", "saved.json");
  await lab.roslin("import", "saved.json", "--name", "moved");
  expect((await lab.roslin("fork", "moved/a", "--at", "1")).stderr).toContain("without the files of its step 1");
});
