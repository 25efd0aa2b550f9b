import { call, finish, shell, statuses, test, until } from "@roslin/testkit";
import { expect } from "vitest";

test("pause, resume and stop act on one clone's subtree, and spawn adds a clone that the lead waits for", async ({
  lab,
}) => {
  const model = await lab.model({
    a: [call("clone", { name: "kid", goal: "g" }), call("wait"), finish()],
    kid: ({ step }) => (step === 1 ? shell(lab.sleep, 600) : finish()),
    b: [shell(lab.sleep, 600)],
    extra: [shell("touch extra"), finish("added")],
    lead: [({ news }) => finish(news)],
  });
  const running = lab.launch("clones: {a: g, b: {goal: g, optional: true}}\ngoal: g");
  await until(() => lab.sleepers() === 2 && lab.said("a", "waiting").length > 0);
  expect(statuses((await lab.json("pause", "test/a")).view)).toEqual({
    a: "paused",
    kid: "paused",
    b: "running",
    lead: "pending",
  });
  expect([lab.cloneProcesses().length, lab.sleepers()]).toEqual([1, 1]);

  const refused = await lab.roslin("spawn", "test", "KID", "--goal", "g");
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("has a clone named KID already") });
  await lab.roslin("spawn", "test", "extra", "--goal", "Make extra", "--check", "test -e extra");
  expect(await lab.json("resume", "test/a")).toMatchObject({ code: 0, view: { status: "running" } });
  await lab.roslin("stop", "test/b");
  const { code, clone } = await running.outcome;
  expect([code, clone("b").status, clone("extra").checked]).toEqual([0, "stopped", true]);
  expect(clone("lead").result).toContain("extra succeeded, and its check passed. Its result:\nadded");
  expect(model.turnsOf("a")).toHaveLength(3);
});

test("resume --file adopts goals and checks, keeps history and files, and drops what was planned", {
  tags: "own-stack",
}, async ({ lab }) => {
  await lab.client();
  const model = await lab.model({
    same: [finish()],
    changed: [
      call("shell", { commands: [`touch kept; ${lab.sleep}`, "touch planned"], wait: 600 }),
      shell("touch new"),
      finish(),
    ],
  });
  const clones = (changed, rest) =>
    `vars: {V: file}\nclones:\n  same: \${{ vars.V }}\n  changed: ${changed}\n  ${rest}`;
  lab.write("g.yaml", clones("{goal: old, check: test -e never}", `gone: {commands: [${lab.sleep}]}`));
  const running = lab.start(["run", "g.yaml", "--name", "test", "--sandbox", lab.sandbox, "--var", "V=flag"]);
  await lab.reaches("succeeded", "test/same");
  await until(() => lab.said("changed", "command").length > 0 && lab.sleepers() === 2);
  running.kill("SIGINT");
  await running.ended;

  lab.write(
    "g.yaml",
    clones("{goal: Make new, check: test -e new}", "added: {commands: [touch added], after: changed}"),
  );
  const { code, clone, view } = await lab.json("resume", "test", "--file", "g.yaml", "--failed");
  expect([code, view.files]).toEqual([0, ["added", "kept", "new"]]);
  expect([clone("same").round, clone("changed").checked, clone("gone").status]).toEqual([1, true, "stopped"]);
  const { heard, news } = model.turnsOf("changed")[1];
  expect(heard[0]).toContain("Your goal:\nold");
  expect(news).toMatch(/The user has changed your goal.*test -e new.*Your goal:\nMake new/s);
});

test("resume --goal redirects a clone that is running, and kills the command that it was in", async ({ lab }) => {
  await lab.model({ lead: [shell(lab.sleep, 600), shell("until [ -e go ]; do sleep 0.05; done"), finish()] });
  const running = lab.launch("goal: old\ncheck: false");
  await until(() => lab.sleepers() > 0);
  await lab.roslin("resume", "test", "--goal", "new", "--check", "test -e go", "--detach");
  await until(() => lab.said("lead", "command").length === 2 && lab.sleepers() === 0);
  lab.write("workspace/go", "");
  expect((await running.outcome).clone("lead")).toMatchObject({ status: "succeeded", checked: true, round: 2 });
});

test("a run points out a paused swarm of its goal and a check that passes already, and resume an edited file", async ({
  lab,
}) => {
  const run = (name) => lab.roslin("run", "g.yaml", "--name", name, "--sandbox", lab.sandbox);
  await lab.model(({ step }) => (step === 1 ? shell("touch f") : finish()));
  lab.write("g.yaml", "goal: g\ncheck: test -e f\nlimits: {steps: 1}");
  expect(await run("one")).toMatchObject({ code: 3, stderr: expect.not.stringMatching(/already passes|same goal/) });
  lab.write("g.yaml", "goal: another\ncheck: test -e f");
  expect((await run("two")).stderr).toMatch(
    /one is paused with the same goal.*roslin resume one\n.*its check already passes/s,
  );
  const resumed = await lab.roslin("resume", "one", "--limit", "steps=2");
  expect(resumed).toMatchObject({ code: 0, stderr: expect.stringContaining("roslin resume one --file g.yaml") });
});
