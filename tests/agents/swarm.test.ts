import { readFileSync } from "node:fs";
import { call, finish, gate, installed, shell, statuses, test, together, until } from "@roslin/testkit";
import { expect } from "vitest";

const QUICKSTART = readFileSync(installed("configs", "goals", "quickstart.yaml"), "utf8");

test("the quickstart succeeds with no model, says how to set one, and leaves no process", {
  tags: ["own-stack", "core"],
}, async ({ lab }) => {
  const { code, stdout, stderr } = await lab.roslin(
    "run",
    installed("configs", "goals", "quickstart.yaml"),
    "--sandbox",
    lab.sandbox,
  );
  expect(code, stderr).toBe(0);
  expect(lab.read("report.md")).toBe(
    "# The primes below 100000\nThere are 9592, and the last is 99991.\n1224 pairs are twins.\nThe widest gap is 72, after 31397.\n",
  );
  expect(stdout).toMatch(/explainer +skipped .*Set ANTHROPIC_API_KEY/);
  expect(stdout).toMatch(/files +4 files changed, \+7 -0 \(in workspace\)\n +count.md +\+1 added/);
  expect(stderr).toMatch(/^twins +│ +1224 pairs are twins.$/m);
  expect(lab.processes()).toEqual([]);
});

test("with a model, the quickstart's optional clone works too", { tags: "slow" }, async ({ lab }) => {
  const model = await lab.model({
    explainer: [call("write", { path: "explained.md", content: "They thin out.\n" }), finish()],
  });
  const { code, view } = await lab.run(QUICKSTART);
  expect(code).toBe(0);
  expect(lab.read("report.md")).toMatch(/They thin out.\n$/);
  expect(view.tokens).toEqual({ input: 200, output: 20, cached: 0 });
  expect(model.turns[0].news).toContain("twins succeeded, and its check passed. Its result:\n1224 pairs are twins.");
});

test.for(["openai", "anthropic"])(
  "%s: a lead spawns two clones, all three work at once, an instruction over NATS redirects one, and the lead compares",
  async (provider, { lab }) => {
    // Each waits until the others are in their own commands, so none can finish unless all three overlap.
    const meet = (name) =>
      shell(`touch ${name}.here; until [ -e lead.here -a -e a.here -a -e b.here -a -e go ]; do sleep 0.05; done`);
    const poet = (name) => [
      meet(name),
      ({ news }) => call("write", { path: `${name}.txt`, content: news.includes("about rain") ? "rain\n" : "sun\n" }),
      finish(`wrote ${name}.txt`),
    ];
    const spawn = (name) => call("clone", { name, goal: `Write ${name}.txt`, check: `test -s ${name}.txt` });
    const model = await lab.model(
      {
        lead: [
          { thinking: "Two poets.", text: "Delegating.", ...together(spawn("a"), spawn("b")) },
          meet("lead"),
          call("wait"),
          shell("diff a.txt b.txt > diff.txt; cat diff.txt"),
          ({ news }) => ({ text: news.includes("> rain") ? "They differ." : "They agree." }),
        ],
        a: poet("a"),
        b: poet("b"),
      },
      provider,
    );
    const run = lab.launch("goal: Have two poems written, and compare them\ncheck: test -s diff.txt");
    await until(() => ["lead", "a", "b"].every((name) => lab.log(name).some(({ type }) => type === "command")));

    const nats = await lab.nats();
    const ask = async (verb, request) =>
      (await nats.request(`roslin.v1.api.${verb}`, JSON.stringify(request), { timeout: 30_000 })).json();
    const { clones } = await ask("ps", { swarm: "test" });
    const live = lab.cloneProcesses().map(({ pid }) => pid);
    expect(clones.map(({ pid }) => pid).sort()).toEqual(live.sort());
    expect(new Set(live).size).toBe(3);
    expect(await ask("tell", { swarm: "test", clone: "b", text: "Make it about rain" })).toEqual({
      ok: true,
      swarm: "test",
      clones: ["b"],
      resume: null,
    });
    lab.write("workspace/go", "");

    const { code, clone } = await run.outcome;
    expect(code).toBe(0);
    expect([lab.read("a.txt"), lab.read("b.txt")]).toEqual(["sun\n", "rain\n"]);
    expect(clone("lead")).toMatchObject({ result: "They differ.", checked: true, steps: 5, pid: null });
    expect(clone("b")).toMatchObject({ parent: "lead", checked: true });
    const heard = model.turnsOf("lead").at(-1).heard.join("\n");
    expect(heard.match(/Its result:\nwrote \w.txt/g)).toHaveLength(2);
  },
);

test("finish with the check unmet is no success: the output goes back, a bounded number of times", async ({ lab }) => {
  const model = await lab.model({ fixes: [finish(), shell("touch ok"), finish()], boasts: finish() });
  const { code, clone } = await lab.run(`
limits: {attempts: 2}
clones:
  fixes: {goal: g, check: "test -e ok || { echo no file ok; false; }"}
  boasts: {goal: g, check: "echo never; false"}`);
  expect(code).toBe(1);
  expect(model.turnsOf("fixes")[1].news).toMatch(/the check failed.*no file ok\n\[exit code 1\].*Attempts left: 1/s);
  expect(clone("fixes")).toMatchObject({ status: "succeeded", checked: true });
  expect(clone("boasts")).toMatchObject({
    status: "failed",
    steps: 2,
    reason: expect.stringContaining("exited with 1: never"),
  });
});

test("a check or a command that hangs is ended at its limit", async ({ lab }) => {
  const { clone } = await lab.run(`
limits: {check_time: 300ms, command_time: 400ms}
clones:
  a: {check: sleep 600}
  b: {commands: [sleep 600]}`);
  expect(clone("a").reason).toContain("check_time is 300ms");
  expect(clone("b").reason).toContain("command_time is 400ms");
});

test("a plan runs with no model call, and its first failure goes to the model with what was left", async ({ lab }) => {
  const model = await lab.model({ lead: [call("shell", { commands: ["echo 1", "exit 2", "echo 3"] }), finish()] });
  const { code } = await lab.run("goal: g\nsetup: [export A=set]\ncommands: [echo $A, ls nothing, touch never]");
  expect(code).toBe(0);
  const [first, second] = model.turns;
  expect(first.news).toMatch(
    /\$ echo \$A\nset\n\[exit code 0\]\n\$ ls nothing\n.*nothing.*\n.*were not run:\n\$ touch never/s,
  );
  expect(second.news).toBe(
    "$ echo 1\n1\n[exit code 0]\n$ exit 2\n[exit code 2]\nThe plan stopped there. These were not run:\n$ echo 3",
  );
});

test("after, optional and the lead decide what runs; resume --failed retries the rest", async ({ lab }) => {
  const failed = await lab.run(`
clones:
  build: {commands: ["echo x >> builds", "test -e fixed"]}
  ship: {after: build, commands: [touch shipped]}
  docs: {commands: ["echo x >> docs"]}
  extra: {optional: yes, setup: [false], commands: [touch never]}
commands: ["echo x >> leads"]`);
  expect(failed.code).toBe(1);
  expect(statuses(failed.view)).toEqual({
    build: "failed",
    ship: "skipped",
    docs: "succeeded",
    extra: "failed",
    lead: "succeeded",
  });

  lab.write("workspace/fixed", "");
  const retried = await lab.json("resume", "test", "--failed");
  expect(retried.code).toBe(0);
  expect(retried.clone("ship")).toMatchObject({ status: "succeeded", round: 2, checked: false });
  expect(["builds", "docs", "leads"].map((file) => lab.read(file))).toEqual(["x\nx\n", "x\n", "x\n"]);
});

test("items and variables reach commands as variables, never as code", async ({ lab }) => {
  lab.write("workspace/items.txt", "\ufeffplain\r\n\r\n$(touch pwned); `touch pwned` 'q\"\r\n");
  const goal = `
vars: {GREETING: hello}
clones:
  c:
    each: {lines: items.txt}
    commands: ['printf "%s %s" "$GREETING" "$ITEM" > "$CLONE"']`;
  const { view } = await lab.run(goal, "--var", "GREETING=a=b");
  expect([lab.read("c-1"), lab.read("c-2")]).toEqual(["a=b plain", "a=b $(touch pwned); `touch pwned` 'q\""]);
  expect(view.files).toEqual(["c-1", "c-2"]);
  expect((await lab.json("ps", "test/plain")).view.clones.map(({ name }) => name)).toEqual(["c-1"]);
});

test("when every clone spawns three more, depth and count hold", async ({ lab }) => {
  await lab.model(({ clone, step }) =>
    step === 1
      ? together(...["a", "b", "c"].map((name) => call("clone", { name: `${clone}-${name}`, goal: "g" })))
      : finish(),
  );
  const { code, view } = await lab.run("goal: g\nlimits: {clones: 7, depth: 2}");
  expect(code).toBe(0);
  expect(view.clones).toHaveLength(8);
  expect(Math.max(...view.clones.map(({ name }) => name.split("-").length - 1))).toBe(2);
  expect(view.clones.every(({ status }) => status === "succeeded")).toBe(true);
});

test("waiting parents give up their processes, so parallel: 2 does not deadlock", async ({ lab }) => {
  let most = 0;
  const model = await lab.model(({ clone, step }) => {
    most = Math.max(most, lab.cloneProcesses().length);
    if (clone.endsWith("child")) return finish(`from ${clone}`);
    return [call("clone", { name: `${clone}-child`, goal: "g" }), call("wait"), finish()][step - 1];
  });
  const { code } = await lab.run("limits: {parallel: 2}\nclones:\n  p: {goal: g, count: 2}");
  expect(code).toBe(0);
  expect(most).toBeLessThanOrEqual(2);
  expect(
    model
      .turnsOf("p-1")
      .at(-1)
      .heard.join()
      .match(/from p-1-child/g),
  ).toHaveLength(1);
  expect([...lab.log("p-1"), ...lab.log("p-2")].map(({ type }) => type)).toContain("parked");
});

test("a swarm in which all wait is paused, and an instruction wakes it", { tags: "own-stack" }, async ({ lab }) => {
  await lab.model({
    a: [
      call("wait"),
      call("wait"),
      call("send", { to: "bb", text: "x" }),
      ({ news }) => call("send", { to: "b", text: news }),
      finish(),
    ],
    b: [call("wait"), call("wait"), ({ news }) => finish(news)],
  });
  const stuck = await lab.run("clones: {a: g, b: g}");
  expect(stuck.code).toBe(3);
  expect(stuck.view.reason).toContain("every clone is waiting (a, b)");
  expect(lab.leftovers()).toEqual([]);

  expect((await lab.roslin("tell", "test/a", "wake", "up")).code).toBe(0);
  const { code, clone } = await lab.json("wait", "test");
  expect(code).toBe(0);
  expect(clone("b").result).toBe(
    "Message from a:\nNo clone is named bb. The others are: b. To report to the user, call finish.",
  );
  await until(() => lab.leftovers().length === 0);
});

test("an instruction that comes during the last reply is still read, once", async ({ lab }) => {
  const told = gate();
  const model = await lab.model({ lead: [() => told.opened.then(() => finish("early")), finish("late")] });
  const run = lab.launch("goal: g");
  await until(() => model.turns.length === 1);
  await lab.roslin("tell", "test", "one more thing");
  told.open();
  expect((await run.outcome).clone("lead")).toMatchObject({ result: "late", round: 1 });
  expect(model.turns[1].heard.join().match(/one more thing/g)).toHaveLength(1);
});

test("telling a finished clone opens another round, with its history", async ({ lab }) => {
  const model = await lab.model({
    lead: [shell("export A=kept"), finish("first"), shell("echo $A"), ({ news }) => finish(news)],
  });
  await lab.run("goal: the first goal");
  await lab.roslin("tell", "test", "--", "--now this");
  expect((await lab.json("wait", "test")).clone("lead")).toMatchObject({ round: 2, result: "kept\n[exit code 0]" });
  expect(model.turns[2].heard.join()).toMatch(/the first goal.*Instruction from the user:\n--now this/s);
});

test("a clone cannot finish ahead of its children, and one that gives up stops them", async ({ lab }) => {
  const spawn = (name) => call("clone", { name, goal: "g" });
  await lab.model({
    hasty: [together(spawn("slow"), finish("too soon")), ({ news }) => finish(news)],
    slow: finish("at last"),
    quitter: [spawn("orphan"), call("finish", { result: "no way", failed: true })],
    orphan: shell("sleep 600", 600),
  });
  const { view, clone } = await lab.run("clones: {hasty: g, quitter: g}");
  expect(clone("hasty").result).toContain("at last");
  expect(statuses(view)).toEqual({ hasty: "succeeded", slow: "succeeded", quitter: "failed", orphan: "stopped" });
  expect(lab.leftovers()).toEqual([]);
});

test("a 2 MB result is passed by reference", async ({ lab }) => {
  const model = await lab.model({
    big: finish("x".repeat(2_000_000)),
    lead: [
      ({ news }) => shell(`tr -cd x < '${/characters are in (.*)\]/.exec(news)[1]}' | wc -c`),
      ({ news }) => finish(news),
    ],
  });
  const { clone } = await lab.run("clones: {big: g}\ngoal: g");
  expect(model.turnsOf("lead")[0].news.length).toBeLessThan(3000);
  expect(clone("lead").result.trim()).toMatch(/^2000000\n/);
  expect(clone("big").result).toHaveLength(2_000_000);
});

test("a clone is told when its job ends, even while it is parked", async ({ lab }) => {
  const model = await lab.model({
    lead: [shell("until [ -e go ]; do sleep 0.05; done; echo built; exit 4", 0), call("wait"), finish()],
  });
  const run = lab.launch("goal: g");
  await until(() => lab.log("lead").some(({ type }) => type === "parked"));
  lab.write("workspace/go", "");
  expect((await run.outcome).code).toBe(0);
  expect(model.turns[1].news).toContain("Still running, as job 1");
  expect(model.turns[2].news).toMatch(/^Job 1 \(until .*\) exited with 4. Its last output:\nbuilt$/);
});

test("a model answers a prompt through the job tool", async ({ lab }) => {
  const model = await lab.model({
    lead: [shell("read -p 'name? ' x; echo hi $x"), call("job", { input: "Dolly" }), finish()],
  });
  await lab.run("goal: g");
  expect(model.turns.slice(1).map(({ news }) => news)).toEqual([
    "name?\n[Job 1 may be waiting for input. Answer or kill it with the job tool. If it wants a secret, ask the user to type that with roslin attach.]",
    "Dolly\nhi Dolly\n[exit code 0]",
  ]);
});

test("output is trimmed, passed in full or summarised, as the goal says", async ({ lab }) => {
  const digest = ({ news }) => {
    const numbers = news.match(/^\d+(?:-\d+)?$/gm).flatMap((text) => text.split("-"));
    return { text: `${numbers[0]}-${numbers.at(-1)}` };
  };
  const model = await lab.model((turn) =>
    turn.tools.length === 0 ? digest(turn) : turn.step === 1 ? shell("seq 15000") : finish(turn.news),
  );
  const { clone } = await lab.run(
    "clones:\n  trim: g\n  full: {goal: g, output: full}\n  summary: {goal: g, output: summary}",
  );
  expect(clone("trim").result).toMatch(
    /^1\n2\n.*\n\[\d+ bytes left out; search .* for them\]\n.*\n15000\n\[exit code 0\]$/s,
  );
  expect(clone("trim").result.length).toBeLessThan(32_500);
  expect(clone("full").result.split("\n")).toHaveLength(15_001);
  expect(clone("summary")).toMatchObject({ steps: 2, result: expect.stringContaining("]\n1-15000\n") });
  expect(model.turnsOf("summary").filter(({ tools }) => tools.length === 0)).toHaveLength(6);
});

test("a clone is told what the workspace holds, ahead of its check and goal", async ({ lab }) => {
  for (const file of ["a.txt", "src/b.txt", "two\nlines"]) lab.write(`workspace/${file}`, "");
  const model = await lab.model({ lead: finish() });
  await lab.run("goal: Tidy up\ncheck: test -d src");
  expect(model.turns[0].news).toMatch(
    /^[^\n]*: a.txt {2}src\/ {2}two\?lines\n.*test -d src.*Tidy up\n\nThe check was run before you began, and passed[^\n]*$/s,
  );
});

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
