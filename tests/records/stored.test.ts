// @module-tag own-stack
// @module-tag core
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { call, finish, installed, needsProgram, needsSandbox, shell, test, together } from "@roslin/testkit";
import { describe, expect } from "vitest";

// `pnpm fixtures` stored these. If a test here fails, the product needs a migration: the fixture stays as it is.
const FORMATS = readdirSync(installed("tests", "fixtures")).filter((name) => name.startsWith("format-"));

/** The stored swarm has taken four steps, and waits for an answer. */
async function goesOn(lab, start = async () => {}) {
  const later = [
    together(call("count"), call("recall", { query: "brushes" }), shell("echo green > colour")),
    // The text that answers this is newer than the prompts that the swarm stored.
    { text: "Is green right?" },
    finish("Done"),
  ];
  const model = await lab.model(({ step }) => later[step - 5]);
  expect((await lab.json("ps", "asking")).view).toMatchObject({
    status: "paused",
    tokens: { input: 600 },
    questions: [{ clone: "lead", text: "Which colour?" }],
    clones: [
      { name: "lead", steps: 4 },
      { name: "sander", parent: "lead", status: "succeeded", result: "It is smooth" },
    ],
  });

  await lab.roslin("answer", "asking", "Green");
  await start();
  expect((await lab.reaches("succeeded", "asking")).clones[0]).toMatchObject({ result: "Done", checked: true });
  expect(model.turns.map(({ step }) => step)).toEqual([5, 6, 7]);
  expect(model.turns[1].heard.join()).toMatch(/Ask which colour.*n=1.*It is smooth.*Green.*n=2.*under the stairs/s);
  await lab.roslin("pull", "asking", "--to", "result");
  const files = ["given", "floor", "door", "colour"].map((name) => readFileSync(lab.path("result", name), "utf8"));
  expect(files.join("")).toBe("given\nsanded\nprimed\ngreen\n");
}

describe.for(FORMATS)("what was stored in %s", (format) => {
  const fixture = (name) => installed("tests", "fixtures", format, name);

  test("as a home opens whole, and its swarm goes on", { tags: "slow" }, async ({ lab, skip }) => {
    needsSandbox(skip, "bwrap");
    needsProgram(skip, "tar", "tar", "--version");
    execFileSync("tar", ["-xzf", fixture("home.tar.gz"), "-C", lab.folder]);
    await lab.client();
    expect((await lab.json("ps", "finished")).view.clones).toMatchObject([
      { item: "a", status: "succeeded", checked: true },
      { item: "b", status: "succeeded", checked: true },
      { name: "breaker", status: "failed", reason: expect.stringContaining("exited with 7") },
    ]);
    expect((await lab.roslin("distill", "finished")).stdout).toContain('echo "$ITEM"');
    const maker = `{each: [new, b, a], commands: ['echo "$ITEM" > "$ITEM"'], check: 'test -s "$ITEM"'}`;
    const file = lab.write("goal.yaml", `sandbox: bwrap\nclones: {maker: ${maker}}`);
    const revised = await lab.json("resume", "finished", "--file", file);
    expect(revised.view.clones.flatMap(({ name, item, round }) => (item ? [[name, item, round]] : []))).toEqual([
      ["maker-3", "new", 1],
      ["maker-2", "b", 1],
      ["maker-1", "a", 1],
    ]);
    await goesOn(lab);

    // Its memories belong to no project. They can be read by their name, and reach a new swarm only once they are copied.
    expect((await lab.roslin("memory", "list", "paint/lead")).stdout).toContain("under the stairs");
    const model = await lab.model(() => finish());
    const recalls = async (name) => {
      await lab.run("name: paint\ngoal: Find the brushes", "--name", name);
      return model.turns.at(-1).news.includes("under the stairs");
    };
    expect(await recalls("before")).toBe(false);
    await lab.roslin("memory", "copy", "paint/lead");
    expect(await recalls("after")).toBe(true);
  });

  test("as an export opens whole, and its swarm goes on", async ({ lab }) => {
    await lab.client();
    expect(await lab.roslin("import", fixture("export.json"), "--sandbox", lab.sandbox)).toMatchObject({ code: 0 });
    expect((await lab.roslin("logs", "asking/sander")).stdout).toContain("echo sanded");
    await goesOn(lab, () => lab.roslin("resume", "asking"));
  });
});
