// @module-tag own-stack

import { finish, gate, shell, signalProcess, test, until } from "@roslin/testkit";
import { expect } from "vitest";

const HELD = "echo x >> n; until [ -e go ]; do sleep 0.05; done; echo released";
const HELD_GOAL = `commands:\n  - echo x >> before\n  - ${HELD}`;

async function kill(lab, named) {
  const { pid } = await until(() => lab.processes(named)[0]);
  signalProcess(pid, "SIGKILL");
  await until(() => !lab.processes(named).some((found) => found.pid === pid));
}

test.for([
  ["SIGINT", 130],
  ["SIGTERM", 143],
])("%s pauses, and resume goes on from the interrupted command", { tags: "core" }, async ([signal, code], { lab }) => {
  const run = lab.launch(HELD_GOAL);
  await until(() => lab.read("n") && run.output.stderr.includes("echo x >> n"));
  run.kill(signal);
  const paused = await run.outcome;
  expect([paused.code, paused.view.status]).toEqual([code, "paused"]);
  expect(paused.clone("lead").reason).toContain("interrupted during `echo x >> n;");
  expect(lab.processes()).toEqual([]);

  lab.write("workspace/go", "");
  expect((await lab.json("resume", "test")).code).toBe(0);
  expect([lab.read("before"), lab.read("n")]).toEqual(["x\n", "x\nx\n"]);
});

test("a model is told that an interrupted command's outcome is unknown, and its folder and exports are kept", async ({
  lab,
}) => {
  const model = await lab.model({
    lead: [
      shell("mkdir d; cd d; export A=1; sleep 600 &"),
      shell(`cd ..; ${HELD}`),
      shell("echo ${PWD##*/} $A"),
      ({ news }) => finish(news),
    ],
  });
  const run = lab.launch("goal: g");
  await until(() => lab.read("n"));
  run.kill("SIGINT");
  await run.outcome;
  const { clone } = await lab.json("resume", "test");
  expect(model.turns[2].news).toContain("its outcome is unknown");
  expect(model.turns.at(-1).heard.join()).toContain("Job 1 (mkdir d; cd d; export A=1; sleep 600 &) was lost");
  expect([clone("lead").result.split("\n")[0], lab.read("n")]).toEqual(["d 1", "x\n"]);
});

test("a killed run leaves no process, and can be resumed", async ({ lab }) => {
  const run = lab.launch(HELD_GOAL);
  await until(() => lab.read("n"));
  run.kill("SIGKILL");
  await until(() => lab.processes().length === 0);
  expect((await lab.json("ps", "test")).view).toMatchObject({ status: "paused", resume: "roslin resume test" });
  lab.write("workspace/go", "");
  expect((await lab.json("resume", "test")).code).toBe(0);
  expect(lab.read("before")).toBe("x\n");
});

test("after every process is killed at once, the swarm goes on from where it was", { tags: "core" }, async ({
  lab,
}) => {
  const model = await lab.model({ lead: [shell("echo x >> before"), shell(HELD), finish()] });
  lab.launch("goal: g");
  await until(() => lab.read("n"));
  await lab.killAll();
  expect((await lab.json("resume", "test")).code).toBe(0);
  expect([lab.read("before"), lab.read("n"), model.turns.length]).toEqual(["x\n", "x\n", 3]);
});

test.for(["supervisor.js", "nats-server", "daemon.js"])(
  "a swarm does not notice the death of %s",
  async (victim, { lab }) => {
    const model = await lab.model({ lead: [shell(HELD), shell("echo x >> after"), finish()] });
    const run = lab.launch("goal: g");
    await until(() => lab.read("n"));
    await kill(lab, victim);
    lab.write("workspace/go", "");
    const { code, view } = await run.outcome;
    expect([code, view.tokens.input, lab.read("n"), lab.read("after"), model.turns.length]).toEqual([
      0,
      300,
      "x\n",
      "x\n",
      3,
    ]);
    await until(() => lab.processes().length === 0);
  },
);

test("a killed runner pauses the swarm and names the command, which is not run again until a resume", {
  tags: "core",
}, async ({ lab }) => {
  const run = lab.launch(HELD_GOAL);
  await until(() => lab.read("n"));
  await kill(lab, "runner.js");
  const { code, clone } = await run.outcome;
  expect([code, lab.read("n")]).toEqual([3, "x\n"]);
  expect(clone("lead").reason).toContain("echo x >> n");
  await until(() => lab.processes().length === 0);
});

test("the request of a killed worker is charged in full", { tags: "core" }, async ({ lab }) => {
  const model = await lab.model(() => new Promise(() => {}));
  const run = lab.launch("goal: g\nmodel: m\nmodels: {m: {id: scripted, max_output: 777}}");
  await until(() => model.turns.length === 1);
  await kill(lab, "worker.js");
  const { code, view } = await run.outcome;
  expect([code, view.tokens.output, view.estimated]).toEqual([3, 777, true]);
  expect(lab.processes()).toEqual([]);
});

test("a worker that is frozen past its lease can do nothing once it thaws", async ({ lab }) => {
  const thawed = gate();
  const model = await lab.model({
    lead: [
      () => (model.turns.length === 1 ? thawed.opened.then(() => shell("echo zombie >> n")) : shell(HELD)),
      finish(),
    ],
  });
  const first = lab.launch("goal: g");
  await until(() => model.turns.length === 1);
  const frozen = [...lab.processes("worker.js"), ...lab.cloneProcesses(), { pid: first.pid }];
  for (const { pid } of frozen) signalProcess(pid, "SIGSTOP");
  await lab.reaches("paused");

  const second = lab.start(["resume", "test"]);
  await until(() => lab.read("n"));
  thawed.open();
  for (const { pid } of frozen) signalProcess(pid, "SIGCONT");
  await until(() => lab.processes("worker.js").length === 1);
  lab.write("workspace/go", "");
  expect([(await second.ended).code, lab.read("n")]).toEqual([0, "x\n"]);
});

test("runs at once share a home and a broker, and each uses its own key", async ({ lab }) => {
  const all = gate();
  const model = await lab.model(async () => {
    if (model.turns.length === 3) all.open();
    await all.opened;
    return finish(String(lab.processes("nats-server").length));
  });
  const runs = ["a", "b", "c"].map((name) => {
    lab.env.OPENAI_API_KEY = `key-of-swarm-${name}`;
    return lab.run("goal: g", "--name", name);
  });
  expect((await Promise.all(runs)).map(({ clone }) => clone("lead").result)).toEqual(["1", "1", "1"]);
  for (const { swarm, headers } of model.turns) expect(headers.authorization).toBe(`Bearer key-of-swarm-${swarm}`);
  expect(lab.processes()).toEqual([]);
});

test("two resumes at once run one swarm, with the goal that it started with", async ({ lab }) => {
  const model = await lab.model({ lead: [shell("true"), shell(HELD), finish()] });
  await lab.roslin("run", lab.write("g.yaml", "goal: the old goal\nlimits: {steps: 1}"), "--sandbox", lab.sandbox);
  lab.write("g.yaml", "goal: a new goal");
  const both = [1, 2].map(() => lab.json("resume", "g", "--limit", "steps=9"));
  await until(() => lab.read("n"));
  lab.write("workspace/go", "");
  expect((await Promise.all(both)).map(({ code }) => code)).toEqual([0, 0]);
  expect([lab.read("n"), model.turns.length]).toEqual(["x\n", 3]);
  expect(model.turns[2].heard[0]).toContain("the old goal");
});

test("a worker and runner that are dead but not yet reaped do not keep their swarm from a resume", async ({ lab }) => {
  const run = lab.launch("commands: [echo x >> n; test -e go || sleep 600]");
  await until(() => lab.read("n"));
  // A frozen parent cannot reap, so its worker and runner stay in the process table.
  const [host] = lab.processes("swarm-host.js");
  for (const pid of [run.pid, host.pid]) process.kill(pid, "SIGSTOP");
  for (const named of ["worker.js", "runner.js"]) await kill(lab, named);
  await until(() => lab.processes("worker.js").length + lab.processes("runner.js").length === 0);
  lab.write("workspace/go", "");
  expect((await lab.json("resume", "test")).code).toBe(0);
});
