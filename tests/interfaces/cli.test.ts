import { existsSync, readdirSync, readFileSync } from "node:fs";
import { finish, installed, test, until } from "@roslin/testkit";
import { expect } from "vitest";

const HELD = "echo started; touch started; until [ -e go ]; do sleep 0.05; done; echo released";

test("a bad file is exit 2 with its place, cause and fix, and nothing starts", { tags: ["own-stack", "core"] }, async ({
  lab,
}) => {
  lab.write("bad.yaml", "goal: g\nlimits:\n  max_clone: 2\n");
  const { code, stdout, stderr } = await lab.roslin("run", "bad.yaml");
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toBe(
    'error: bad.yaml:3:3: Unknown key "max_clone". Did you mean "clones"?\n      max_clone: 2\n      ^\n',
  );
  expect(readdirSync(lab.folder)).toEqual(["bad.yaml"]);
});

test("every mistake on the command line is exit 2, and with --json one object", async ({ lab }) => {
  await lab.run("commands: [true]");
  const mistakes = [
    [["run"], "Give a goal file or --goal"],
    [["run", "nothing.yaml"], "there is no such file"],
    [["run", "--goal", "g"], "needs a model"],
    [["run", "--goal", "g", "--model", "anthropic/x"], "Export ANTHROPIC_API_KEY"],
    [["run", "--goal", "g", "--limit", "step=2"], 'Did you mean "steps"?'],
    [["run", "--goal", "g", "--frob"], "Unknown argument: frob"],
    [["run", lab.write("ok.yaml", "commands: [true]"), "--sandbox", lab.sandbox, "--name", "test"], "is in use"],
    [["ps", "tset"], 'Did you mean "test"?'],
    [["tell", "test/laed", "hi"], "It has: lead"],
  ];
  for (const [args, message] of mistakes) {
    const { code, view } = await lab.json(...args);
    expect([code, view.error.message], args.join(" ")).toEqual([2, expect.stringContaining(message)]);
  }
  expect(lab.leftovers()).toEqual([]);
});

test("init writes a valid file and overwrites none, and every shipped goal is valid", async ({ lab }) => {
  expect((await lab.roslin("init")).code).toBe(0);
  expect((await lab.roslin("init")).stderr).toContain("goal.yaml exists already");
  lab.write("workspace/api/to-review", "");
  lab.write("workspace/src/to-migrate.js", "");
  const shipped = readdirSync(installed("configs", "goals")).map((file) => installed("configs", "goals", file));
  for (const file of ["goal.yaml", ...shipped])
    expect(await lab.roslin("validate", file)).toMatchObject({ code: 0, stderr: "" });
});

test("a detached swarm is followed by logs -f and wait, and its log stays afterwards", { tags: "own-stack" }, async ({
  lab,
}) => {
  const started = await lab.run(
    `clones:\n  a:\n    commands:\n      - echo first\n      - ${HELD}\n  b: {commands: [exit 9]}`,
    "--detach",
  );
  expect(started.code).toBe(0);
  const following = lab.start(["logs", "te/a", "-f"]);
  await until(() => following.output.stdout.includes("$ echo started"));
  expect((await lab.roslin("ps", "test")).stdout).toMatch(/^a +running +\d+ /m);
  lab.write("workspace/go", "");
  expect((await following.ended).stdout).toMatch(/│ +first\n.*released\n.*succeeded \(unchecked\)\n$/s);
  expect([(await lab.roslin("wait", "test/a")).code, (await lab.roslin("wait", "test")).code]).toEqual([0, 1]);
  await until(() => lab.leftovers().length === 0);

  const lines = async (...flags) =>
    (await lab.roslin("logs", ...flags, "--json")).stdout.split("\n").slice(0, -1).map(JSON.parse);
  expect(await lines("test/a")).toEqual(lab.log("a"));
  expect(await lines("test", "--errors")).toEqual(lab.log("b.error"));
  expect(await lines("test/a", "--tail", "1")).toMatchObject([{ type: "outcome" }]);
  expect(await lines("test", "--since", "2999-01-01")).toEqual([]);
});

test("stop ends a clone or a swarm, and rm frees its name and leaves its workspace", { tags: "own-stack" }, async ({
  lab,
}) => {
  const run = lab.launch("clones:\n  c:\n    count: 2\n    commands: ['echo $CLONE > $CLONE; sleep 600']");
  await until(() => lab.read("c-1") && lab.read("c-2"));
  expect((await lab.roslin("stop", "test/c-1")).stdout).toBe("Stopped c-1.\n");
  expect((await lab.roslin("rm", "test")).stderr).toContain("Stop it first");
  expect((await lab.roslin("stop", "test")).stdout).toBe("Stopped c-2.\n");
  expect(await run.outcome).toMatchObject({ code: 1, view: { status: "stopped" } });

  expect((await lab.roslin("rm", "test")).code).toBe(0);
  expect([existsSync(lab.home("logs/test")), readdirSync(lab.home("sandboxes")), lab.read("c-1")]).toEqual([
    false,
    [],
    "c-1\n",
  ]);
  expect((await lab.run("commands: [true]")).code).toBe(0);
  expect((await lab.roslin("logs", "test")).stdout).not.toContain("c-1");
});

test("pause from another terminal ends the run with exit 3", async ({ lab }) => {
  const run = lab.launch(`commands:\n  - ${HELD}`);
  await until(() => existsSync(lab.path("workspace/started")));
  expect((await lab.json("pause", "test")).view.status).toBe("paused");
  expect((await run.outcome).code).toBe(3);
});

test("escape codes from a model do not reach the terminal, and colour follows the environment", async ({ lab }) => {
  await lab.model({ lead: { text: "\x1b]0;owned\x07\x1b[2J\u009b31m hello" } });
  const run = (env) =>
    lab.start(["run", "--goal", "g", "--sandbox", lab.sandbox], { env: { ...lab.env, ...env } }).ended;
  const plain = await run({ FORCE_COLOR: "1", NO_COLOR: "1" });
  expect(plain.stdout).toContain("hello");
  expect(plain.stdout + plain.stderr).not.toMatch(/[^\P{Cc}\n]/u);
  expect((await run({ FORCE_COLOR: "1" })).stderr).toContain("\x1b[36mlead");
});

test("the prompt holds the clone's personality and system, and a prompts folder overrides it file by file", async ({
  lab,
}) => {
  const model = await lab.model(() => finish());
  lab.write("mine/task.md", "\ufeffDO: {{#goals}}{{.}}{{/goals}}\r\n");
  await lab.run(`
personality: {conscientiousness: 5}
clones:
  a: {goal: "<b> & {{x}}", role: a tester, attributes: [terse, wry], constraints: [Never push], prompts: mine}
  b: {goals: [one, two], personality: "0,1,0,0,0", limits: {depth: 0}}`);
  const [[a], [b]] = [model.turnsOf("a"), model.turnsOf("b")];
  expect(a.news).toBe("DO: <b> & {{x}}");
  expect(a.system).toMatch(
    /The computer runs .*cannot install system packages.*You are a tester.*verify every step.*terse, wry.*Never push/s,
  );
  expect(b.news).toBe("Your goals:\n- one\n- two");
  expect(b.system).toContain("Go for the quickest thing");
  expect(a.tools.join(" ")).toBe(
    "shell job read write edit reset clone wait send ask remember recall forget search browse finish",
  );
  expect(b.tools).not.toContain("clone");
});

test("--help lists every command once, under a heading for its purpose", async ({ lab }) => {
  const { stdout } = await lab.roslin("--help");
  expect(stdout).toMatch(/<command>\n\nStart work:\n {2}roslin run \[file\] +Run a swarm and stream it\n/);
  expect(stdout).toMatch(/\n\nWatch:\n {2}roslin ps .*\n\nSteer:\n {2}roslin tell /s);
  const listed = [...stdout.matchAll(/^ {2}roslin (\w+)/gm)].map(([, name]) => name);
  const manual = readFileSync(installed("docs", "cli.md"), "utf8");
  expect([new Set(listed).size, listed.filter((name) => !manual.includes(`\`${name}`))]).toEqual([listed.length, []]);
  expect((await lab.roslin("run", "--help")).stdout).not.toContain("Start work");
});
