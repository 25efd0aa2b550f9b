import { readdirSync } from "node:fs";
import { call, finish, gate, ISOLATED, KEY, scriptedAgent, shell, test, together, until } from "@roslin/testkit";
import fc from "fast-check";
import { expect } from "vitest";

const CHECK = "! grep -rs BROKEN .";

async function bisect(lab, check, target = "test", ...flags) {
  const { code, stdout, stderr } = await lab.roslin("bisect", target, "--check", check, "--json", ...flags);
  return { code, stderr, ...JSON.parse(stdout) };
}

// The search's own test counts the checks for 50 clones of 20 steps, which here would take minutes.
test("a break at a random step of a random clone is found with one sandbox, and no model", { tags: "slow" }, async ({
  lab,
}) => {
  const [clones, steps] = [6, 6];
  const [[clone, step]] = fc.sample(
    fc.tuple(...[clones, steps].map((max) => fc.noBias(fc.integer({ min: 1, max })))),
    1,
  );
  const model = await lab.model((turn) => {
    const word = turn.clone === `c-${clone}` && turn.step === step ? "BROKEN" : "fine";
    return turn.step > steps ? finish() : call("write", { path: `${turn.clone}/${turn.step}`, content: `${word}\n` });
  });
  expect((await lab.run(`${ISOLATED}clones: {c: {goal: g, count: ${clones}}}`)).code).toBe(0);
  const found = await bisect(lab, CHECK, "test", "--limit", "parallel=1");
  expect(found).toMatchObject({ code: 0, clone: `c-${clone}`, step, command: `write c-${clone}/${step}` });
  expect(found.checks).toBeLessThan((clones * steps) / 2);
  expect(model.turns).toHaveLength(clones * (steps + 1));
});

test("bisect goes down through children, past a break that was repaired, to one command, and leaves nothing", async ({
  lab,
}) => {
  const spawn = (name) => call("clone", { name, goal: "g" });
  await lab.model({
    first: [shell("echo fine > first"), finish()],
    lead: [together(spawn("a"), spawn("b")), call("wait"), shell("echo fine > lead"), finish()],
    a: [shell("echo fine > a"), finish()],
    b: [shell("echo BROKEN > b"), shell("echo fine > b"), spawn("deep"), call("wait"), finish()],
    deep: [
      shell("echo BROKEN > deep"),
      shell("echo fine > deep"),
      {
        text: "This cannot hurt.",
        ...call("shell", { commands: ["touch x", `echo BROKEN ${KEY} >> deep`, "touch y"] }),
      },
      shell("echo more >> deep"),
      finish(),
    ],
  });
  await lab.run(`${ISOLATED}goal: g\nclones: {first: g}`);
  const before = (await lab.json("ps", "test")).view;
  const { code, stdout } = await lab.roslin("bisect", "test", "--check", CHECK);
  expect(code).toBe(0);
  expect(stdout).toMatch(/broken by step 3 of deep.*This cannot hurt.*echo BROKEN \[redacted\] >> deep.*\+BROKEN/s);
  expect(stdout).toContain("roslin fork test/deep --at 2");
  expect(stdout).not.toContain(KEY);
  expect({ ...(await lab.json("ps", "test")).view, disk: 0 }).toEqual({ ...before, disk: 0 });
  expect(JSON.parse((await lab.roslin("ps", "--json")).stdout).swarms).toHaveLength(1);
  expect(readdirSync(lab.home("snapshots"))).toHaveLength(1);
  await until(() => lab.leftovers().length === 0);
});

test("a step that breaks only together with earlier work is found, and so is a bad resolution", async ({ lab }) => {
  const landed = gate();
  const afterFirst = () => landed.opened.then(() => finish());
  const model = await lab.model({
    a: [() => until(() => model.turns.length === 9).then(() => shell("touch left; echo a > both")), finish()],
    b: [shell("touch one"), shell("touch right"), shell("touch two"), afterFirst],
    d: [shell("echo d > both"), afterFirst, call("finish", { result: "no", failed: true })],
    c: [shell("echo c > both"), afterFirst, shell("echo BROKEN > both"), shell("touch three"), finish()],
  });
  const run = lab.launch(`${ISOLATED}clones: {a: g, b: g, c: g, d: {goal: g, optional: true}}`);
  await lab.reaches("succeeded", "test/a").then(landed.open);
  await run.outcome;
  expect(await bisect(lab, "test ! -e left -o ! -e right")).toMatchObject({ status: "found", clone: "b", step: 2 });
  expect(await bisect(lab, "! grep -sE 'BROKEN|<<<' both")).toMatchObject({ status: "found", clone: "c", step: 3 });
  expect(await bisect(lab, "! grep -s '<<<' both", "test/d")).toMatchObject({ status: "passes_at_end" });
  expect((await lab.roslin("diff", "test/c", "--at", "2")).stderr).toContain("Nothing has changed");
});

test("the steps of a failed clone's commands can be searched, each in a new copy with its setup", async ({ lab }) => {
  lab.write("workspace/.gitignore", "built\nready\n");
  const steps = "[touch a, touch skip, echo BROKEN > b, rm skip, touch c]";
  expect((await lab.run(`${ISOLATED}setup: touch ready\ncommands: ${steps}\ncheck: "false"`)).code).toBe(1);
  const once = `test -e ready -a ! -e built && touch built && ${CHECK}`;
  expect(await bisect(lab, once)).toMatchObject({ code: 0, clone: "lead", step: 3, command: "echo BROKEN > b" });
  expect(await bisect(lab, `test -e skip && exit 125; ${CHECK}`)).toMatchObject({
    code: 1,
    status: "ambiguous",
    step: 4,
    skipped: [{ step: 2 }, { step: 3 }],
    fork: "roslin fork test/lead --at 1",
  });
  expect(await bisect(lab, "echo no such test; exit 3")).toMatchObject({
    code: 1,
    status: "fails_at_base",
    clone: null,
    output: "no such test\n[exited with 3]",
  });
});

test("the steps of another agent can be searched and forked", async ({ lab }) => {
  const model = await lab.model(({ swarm, step }) =>
    swarm === "test"
      ? [shell("touch a"), shell("echo BROKEN > b"), shell("touch c"), finish()][step - 1]
      : [shell("ls"), finish()][step - 1],
  );
  await lab.run(`${ISOLATED}goal: g\nagent: ${scriptedAgent()}`);
  expect(await bisect(lab, CHECK)).toMatchObject({ step: 2, command: "echo BROKEN > b" });
  expect((await lab.json("fork", "test/lead", "--at", "1", "--name", "again")).code).toBe(0);
  const [first, second] = model.turns.filter(({ swarm }) => swarm === "again");
  expect(first.news).toMatch(/touch a.*has forked you/s);
  expect(first.news).not.toContain("BROKEN");
  expect(second.news.trim()).toBe("a");
});

test("a shared workspace has no steps to search, fork or show", async ({ lab }) => {
  await lab.run("commands: touch a");
  for (const args of [
    ["bisect", "--check", "true"],
    ["fork", "--at", "1"],
    ["diff", "--at", "1"],
  ]) {
    const { code, stderr } = await lab.roslin(args[0], "test/lead", ...args.slice(1));
    expect([code, stderr]).toEqual([2, expect.stringMatching(/shared workspace.*isolated/)]);
  }
});

test("a clone is not blamed for the user's files, and a setup needs its consent", async ({ lab }) => {
  const goal = `${ISOLATED}approve: [mkdir]\nlimits: {answer_time: 1h}\nsetup: mkdir -p ready\ncommands: [echo own > f, test -e given]`;
  const run = lab.launch(goal);
  await lab.question(1).then(() => lab.roslin("approve", "test", "--always"));
  await run.outcome;
  expect((await lab.roslin("fork", "test", "--at", "2")).stderr).toContain("To try it again, fork it at step 1");
  lab.write("workspace/given", "BROKEN");
  await lab.roslin("resume", "test", "--failed");
  expect((await bisect(lab, CHECK, "test/lead")).error.message).toMatch(/consent to: mkdir.*--approve never/s);
  expect(await bisect(lab, CHECK, "test/lead", "--approve", "never")).toMatchObject({ status: "found", clone: null });
});
