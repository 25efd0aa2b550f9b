import { createHash, randomBytes } from "node:crypto";
import { symlinkSync } from "node:fs";
import { call, finish, gate, shell, signalProcess, test, together, using } from "@roslin/testkit";
import { expect } from "vitest";
import { windowed } from "../agents/windowed-model.ts";
import { userOf } from "../repositories/repository.ts";

const skill = (name) => `---\nname: ${name}\ndescription: Does ${name}.\n---\nThe body of ${name}.\n`;
const read = (path) => call("read", { path });
const rulesIn = (text) => text.match(/Rules of \w+/g) ?? [];

function write(lab, files) {
  for (const [path, content] of Object.entries(files)) lab.write(path, content);
}

test("siblings get the same instructions and skills, outermost first, from the repository's root down", async ({
  lab,
}) => {
  write(lab, {
    "AGENTS.md": "Rules of home",
    "repo/AGENTS.md": `Rules of top ${"x".repeat(40_000)} The end.`,
    "repo/packages/CLAUDE.md": "@style.md",
    "repo/packages/style.md": "Rules of style",
    "repo/packages/app/CLAUDE.md": "@../../AGENTS.md\nRules of app",
    "repo/packages/app/lib/AGENTS.md": "Rules of lib",
    "repo/packages/app/.claude/skills/pdf/SKILL.md": skill("pdf"),
    "repo/packages/app/.claude/skills/bad/SKILL.md": "No front matter.",
  });
  userOf(lab)("git init -q && git add -A && git commit -qm first", "repo");
  const model = await lab.model(({ step, system }) =>
    step === 1 ? shell(`tail -c 9 ${/Read the rest in (\/\S+)\]/.exec(system)[1]}`) : finish(),
  );
  await lab.run("workspace: {path: repo/packages/app, mode: isolated}\nclones: {a: g, b: g}");

  const [a, b] = ["a", "b"].map((name) => model.turnsOf(name)[0].system.split("Your name is")[0]);
  expect(a).toBe(b);
  expect(rulesIn(a)).toEqual(["Rules of top", "Rules of style", "Rules of app"]);
  expect(a).toContain(`- pdf (${lab.path("repo/packages/app/.claude/skills/pdf/SKILL.md")}): Does pdf.`);
  expect(a).not.toMatch(/The body|The end/);
  expect(model.turnsOf("a")[1].news).toContain("The end.");
  expect([...lab.said("a"), ...lab.said("b")].filter((msg) => /\.md/.test(msg))).toEqual([
    "only the first 32000 characters of ../../AGENTS.md are in its prompt",
    expect.stringContaining(".claude/skills/bad/SKILL.md has no front matter"),
  ]);
});

test("a link or an import reaches neither the user's other files nor their .env", async ({ lab }) => {
  write(lab, {
    "keys/id": "Rules of keys",
    "workspace/.env": "# Rules of env",
    "workspace/CLAUDE.md": "@.env @../keys/id",
  });
  symlinkSync(lab.path("keys/id"), lab.path("workspace/AGENTS.md"));
  const model = await lab.model({ lead: [shell("mkdir x && ln -s ../.env x/AGENTS.md && cd x"), finish()] });
  const flags = ["--workspace", ".", "--name", "test", "--sandbox", lab.sandbox];
  await lab.command(["run", lab.write("goal.yaml", "goal: g"), ...flags], lab.path("workspace")).ended;

  expect(rulesIn(JSON.stringify(model.turnsOf("lead")[1].body))).toEqual([]);
  expect(lab.said("lead").filter((msg) => msg.includes("left out"))).toEqual([
    "AGENTS.md is left out, because it leads out of the workspace",
    "@.env in CLAUDE.md is left out, because it leads to a private file",
    "@../keys/id in CLAUDE.md is left out, because it leads out of the workspace",
    "x/AGENTS.md is left out, because it leads to a private file",
  ]);
});

test("an AGENTS.md that is not text stops the clone before it works without it", async ({ lab }) => {
  lab.write("workspace/AGENTS.md", Buffer.from("Café", "latin1"));
  const model = await lab.model(() => finish());
  const { clone } = await lab.run("goal: g");
  expect([clone("lead").reason, model.turnsOf("lead")]).toEqual(["AGENTS.md is not UTF-8 text. Save it as UTF-8.", []]);
});

test("a folder's instructions are shown once, when a clone first works there, whatever is killed", async ({ lab }) => {
  for (const folder of ["a", "a/b", "c", "d", "e", "f", "idle", "node_modules/dep"])
    write(lab, { [`workspace/${folder}/AGENTS.md`]: `Rules of ${folder.at(-1)}`, [`workspace/${folder}/x`]: "old" });
  const steps = [
    [shell("ls; cat node_modules/dep/x; cat >notes <<EOF\nidle/x\nEOF"), []],
    [together(read("a/b/x"), read("a/x")), ["a", "b"]],
    [shell("cd c"), ["c"]],
    [call("edit", { path: "../d/x", old: "old", new: "new" }), ["d"]],
    [call("write", { path: "/workspace/e/new/y", content: "y" }), ["e"]],
    [shell("cd .. && grep -c old 'f'/*"), ["f"]],
    [together(read("a/b/x"), shell("cd c; cat ../d/x")), []],
  ];
  const [asked, killed] = [gate(), gate()];
  const model = await lab.model(async ({ step }) => {
    if (step === steps.length) await Promise.all([asked.open(), killed.opened]);
    return steps[step - 1]?.[0] ?? finish();
  });
  const { outcome } = lab.launch("goal: g");
  await asked.opened;
  signalProcess(await lab.pidOf("lead"), "SIGKILL");
  await lab.pidOf("lead", 2);
  killed.open();
  expect((await outcome).code).toBe(0);

  const turns = model.turnsOf("lead");
  const after = (at) => turns.findLast(({ step }) => step === at + 2).news;
  expect(steps.map((_, at) => rulesIn(after(at)).map((rules) => rules.at(-1)))).toEqual(
    steps.map(([, shown]) => shown),
  );
  expect(new Set(turns.map(({ system }) => system)).size).toBe(1);
  expect(turns[0].system).not.toMatch(/AGENTS\.md|These skills/);
});

test("a true clone is not shown them again, and another child is", async ({ lab }) => {
  write(lab, { "workspace/a/AGENTS.md": "Rules of a", "workspace/a/x": "x" });
  const children = [
    call("clone", { name: "twin", goal: "g", inherit: true }),
    call("clone", { name: "kid", goal: "g" }),
  ];
  const scripts = { lead: [read("a/x"), together(...children, call("wait"))], twin: [read("a/x")], kid: [read("a/x")] };
  const model = await lab.model(({ clone }) => scripts[clone].shift() ?? finish());
  await lab.run("goal: g");
  for (const name of ["twin", "kid"])
    expect(rulesIn(JSON.stringify(model.turnsOf(name)[1].body))).toEqual(["Rules of a"]);
});

test("they are shown again once a compaction has dropped them", async ({ lab }) => {
  write(lab, { "workspace/a/AGENTS.md": "Rules of a", "workspace/a/x": "x" });
  let hasReturned = false;
  const { model } = await windowed(lab, 8000, ({ step, body }) => {
    if (hasReturned || step > 30) return finish();
    if (rulesIn(JSON.stringify(body)).length > 0) return shell(`seq ${step}000 ${step}400`);
    hasReturned = step > 1;
    return read("a/x");
  });
  await lab.run(using("context: 8000, max_output: 500"));
  expect([hasReturned, rulesIn(model.turnsOf("lead").at(-1).news)]).toEqual([true, ["Rules of a"]]);
});

test("a clone has the goal's skills and its own, passes them on, and keeps them in an export", async ({ lab }) => {
  write(lab, { "all/one/SKILL.md": skill("one"), "all/two/SKILL.md": skill("two"), "extra/SKILL.md": skill("extra") });
  const model = await lab.model(({ clone, step }) =>
    clone === "a" && step === 1 ? together(call("clone", { name: "kid", goal: "g" }), call("wait")) : finish(),
  );
  const skillsOf = (name) =>
    model
      .turnsOf(name)
      .at(-1)
      .system.match(/(?<=: Does )\w+/g);
  await lab.run("skills: all\nclones: {a: {goal: g, skills: [extra]}, b: g}");
  expect(["a", "kid", "b"].map(skillsOf)).toEqual([
    ["extra", "one", "two"],
    ["extra", "one", "two"],
    ["one", "two"],
  ]);

  await lab.roslin("export", "test/b", "--config-only", "--out", "b.json");
  lab.write("all/one/SKILL.md", "It has been broken since.");
  expect((await lab.roslin("run", "b.json", "--name", "again")).code).toBe(0);
  expect([model.turnsOf("b").length, skillsOf("b")]).toEqual([2, ["one", "two"]]);

  const { code, stderr } = await lab.roslin("run", lab.write("bad.yaml", "goal: g\nskills: all"));
  expect([code, stderr]).toEqual([2, expect.stringMatching(/bad\.yaml:2.*one\/SKILL\.md has no front matter/s)]);
});

test("a large skill arrives whole, and `resume --file` takes a change to it", { tags: "slow" }, async ({ lab }) => {
  const font = randomBytes(12 * 2 ** 20);
  write(lab, { "pdf/SKILL.md": skill("pdf"), "pdf/font": font, "goal.yaml": "goal: g\nskills: pdf" });
  const model = await lab.model(({ step, system }) =>
    step % 2 === 1 ? shell(`cd ${/\((\S+)SKILL\.md\)/.exec(system)[1]} && sha1sum font && cat SKILL.md`) : finish(),
  );
  await lab.roslin("run", "goal.yaml", "--name", "test", "--sandbox", lab.sandbox);
  expect(model.turnsOf("lead")[1].news).toContain(createHash("sha1").update(font).digest("hex"));

  lab.write("pdf/SKILL.md", `${skill("pdf")}A new rule.`);
  expect((await lab.roslin("resume", "test", "--file", "goal.yaml")).code).toBe(0);
  expect(model.turnsOf("lead")[3].news).toContain("A new rule.");
});
