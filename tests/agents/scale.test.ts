// @module-tag slow

import { execFileSync } from "node:child_process";
import { linkSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { call, finish, shell, test, together, tokensInText, using } from "@roslin/testkit";
import { expect } from "vitest";
import { windowed } from "./windowed-model.ts";

test("150 steps fit an 8k window, and the goal, instructions, children, jobs and budget survive", async ({ lab }) => {
  const spawn = (name) => call("clone", { name, goal: "g" });
  const { model, refused } = await windowed(lab, 8192, async ({ clone, step, news }) => {
    if (clone !== "lead") return clone === "idler" && step === 1 ? call("wait") : finish(`${clone} found 42`);
    if (step === 1)
      return together(spawn("idler"), spawn("scout"), shell("sleep 6000", 0), call("wait", { for: ["scout"] }));
    if (step === 5) await lab.roslin("tell", "test", "Never touch the red folder");
    if (step === 150) return call("send", { to: "idler", text: "go home" });
    if (step > 150) return finish(news);
    return together(shell(`echo ${step} >> n; seq ${step} ${step + (step % 50 ? 20 : 2000)}`), shell(`: ${step}`));
  });
  const { code, stderr } = await lab.run(
    using("context: 8192", "goal: Count the stars\ncheck: test -s n\nlimits: {steps: 250}"),
  );
  expect([code, refused], stderr.slice(-500)).toEqual([0, []]);
  expect(lab.read("n")).toBe(Array.from({ length: 148 }, (_, at) => `${at + 2}\n`).join(""));

  const late = model.turnsOf("lead").filter(({ tools }) => tools.length > 0)[148];
  expect(late.heard[0]).toMatch(
    /test -s n.*Count the stars.*Never touch the red folder.*Things were done.*still working: idler.*scout found 42.*Job 1 is running: sleep 6000.*Left to spend: 1\d\d steps/s,
  );
  expect(late.news).toMatch(/^148\n149\n/);
  expect(lab.said("lead", "compacted").length).toSatisfy((count) => count > 5 && count < 20);
});

test("eight clones that all touch one lock file each resolve at most one conflict, and the user's git is untouched", async ({
  lab,
}) => {
  const git = (...words) =>
    execFileSync("git", ["-C", lab.path("workspace"), "-c", "user.name=a", "-c", "user.email=a@b", ...words], {
      encoding: "utf8",
    });
  lab.write("workspace/lock", "start\n");
  lab.write("workspace/staged", "staged");
  git("init", "-q");
  git("add", "lock");
  git("commit", "-qm", "first");
  git("add", "staged");
  const repository = () => [
    git("for-each-ref"),
    git("count-objects"),
    readFileSync(lab.path("workspace/.git/index"), "hex"),
  ];
  const before = repository();
  const model = await lab.model(() => together(shell("sed -i.old '/^[<=>]\\{7\\}/d' lock; rm lock.old"), finish()));
  const { code } = await lab.run(
    `workspace: {mode: isolated}\nclones: {c: {count: 8, commands: ['echo $CLONE >> lock'], check: grep -qx $CLONE lock}}`,
  );
  expect(code).toBe(0);
  const names = Array.from({ length: 8 }, (_, at) => `c-${at + 1}`);
  expect(lab.read("lock").trim().split("\n").sort()).toEqual([...names, "start"].sort());
  expect(model.turns.length).toBeGreaterThanOrEqual(4);
  expect(new Set(model.turns.map(({ clone }) => clone)).size).toBe(model.turns.length);
  expect(repository()).toEqual(before);
});

test("50 clones at once, each writing all that it may, stay within a limit on tokens", async ({ lab }) => {
  let reported = 0;
  await lab.model(({ body, step, system, heard }) => {
    // A limit holds exactly only if the server counts no more input than was estimated.
    const input = tokensInText(system + JSON.stringify(body.tools.map((tool) => tool.function)) + heard.join(""));
    reported += input + body.max_tokens;
    return { ...call("nothing", { step }), usage: { input, output: body.max_tokens } };
  });
  const { code, view } = await lab.run(
    using("max_output: 2000", "limits: {tokens: 250k, parallel: 50}\nclones: {c: {goal: g, count: 50}}"),
  );
  expect([code, view.resume, view.tokens.input + view.tokens.output]).toEqual([
    3,
    "roslin resume test --limit tokens=500000",
    reported,
  ]);
  expect(reported).toBeLessThanOrEqual(250_000);
  expect(reported).toBeGreaterThan(247_000);
});

test("the list of changed files is whole, however many others there are", async ({ lab }) => {
  mkdirSync(lab.path("workspace/z/deep"), { recursive: true });
  // A link is much cheaper to make and to delete than a file.
  const path = (at) => lab.path("workspace", String(at % 300), String(at));
  for (let at = 0; at < 300; at++) mkdirSync(lab.path("workspace", String(at)));
  for (let at = 0; at < 100_100; at++) at < 100 ? writeFileSync(path(at), "") : linkSync(path(at % 100), path(at));
  expect((await lab.run("commands: [touch z/deep/made]")).view.files).toContain("z/deep/made");
});
