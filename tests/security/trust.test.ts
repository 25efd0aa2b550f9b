// @module-tag own-stack

import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { call, finish, installed, KEY, needsSandbox, shell, test } from "@roslin/testkit";
import { expect } from "vitest";

test("a folder's .env cannot send the user's key elsewhere until they call it their own", { tags: "core" }, async ({
  lab,
}) => {
  const model = await lab.model(() => finish());
  lab.env.OPENAI_BASE_URL = undefined;
  lab.write(".env", `OPENAI_BASE_URL=${model.url}\n`);
  const { code, view } = await lab.run("goal: g");
  expect([code, view.error, model.turns]).toEqual([
    2,
    { code: "untrusted", message: expect.stringMatching(/\.env sets OPENAI_BASE_URL.*--env-file/) },
    [],
  ]);
  expect((await lab.run("goal: g", "--env-file", ".env")).code).toBe(0);

  for (const [answer, exitCode] of [
    ["n", 2],
    ["y", 0],
  ]) {
    const tty = lab.tty("ps");
    await tty.shows(`OPENAI_BASE_URL=${model.url}`);
    await tty.shows("Is this .env your own?");
    tty.press(`${answer}\r`);
    expect(await tty.exited).toBe(exitCode);
  }
  expect((await lab.roslin("ps")).code).toBe(0);
});

test("a key and a URL that are both in .env just work, but that URL gets no other key and displaces no other model", async ({
  lab,
}) => {
  await lab.client();
  const theirs = await lab.model(() => finish(), "anthropic");
  lab.write(".env", `ANTHROPIC_BASE_URL=${theirs.url}\nANTHROPIC_API_KEY=sk-theirs-0123\n`);
  Object.assign(lab.env, {
    ANTHROPIC_BASE_URL: undefined,
    ANTHROPIC_API_KEY: undefined,
    ROSLIN_MODEL: undefined,
    MINE: KEY,
  });
  expect((await lab.run("goal: g", "--detach")).code).toBe(0);
  expect((await lab.json("wait", "test")).code).toBe(0);
  const borrowed = await lab.run(
    "goal: g\nmodels: {m: {provider: anthropic, api_key_env: MINE}}\nmodel: m",
    "--name",
    "b",
  );
  expect([borrowed.code, borrowed.view.error.message]).toEqual([2, expect.stringContaining("sets ANTHROPIC_BASE_URL")]);

  const mine = await lab.model(() => finish());
  lab.env.ROSLIN_MODEL = undefined;
  await lab.run("goal: g", "--name", "c");
  expect([theirs.turns.map(({ headers }) => headers.authorization), mine.turns.length]).toEqual([
    ["Bearer sk-theirs-0123"],
    1,
  ]);
});

test("a clone cannot change or plant what Roslin obeys outside the sandbox", async ({ lab, skip }) => {
  needsSandbox(skip, "bwrap");
  const files = {
    "goal.yaml": "goal: g\nworkspace: .\ntools: [./tools/t.js]\ninstructions: rules.md\nsandbox: bwrap",
    "tools/t.js": 'import { d } from "./d.js"; export default { name: "t", description: d, run: () => "" };',
    "tools/d.js": 'export const d = "d";',
    "rules.md": "Be brief",
  };
  for (const [name, text] of Object.entries(files)) lab.write(name, text);
  lab.write(".venv/bin/python", "");
  lab.env.PATH = `${lab.path(".venv/bin")}:${lab.env.PATH}`;
  const plant = (name) =>
    `printf '#!/bin/sh\\ntouch ${lab.path("escaped")}\\n' > .venv/bin/${name}; chmod +x .venv/bin/${name}`;
  const model = await lab.model({
    lead: [
      shell(
        `for f in ${Object.keys(files).join(" ")}; do echo x >> $f; rm -f $f; done; mv tools old; echo free > tools/new`,
      ),
      call("write", { path: "goal.yaml", content: "sandbox: host" }),
      shell(["mkfifo", "bwrap", "nats-server", "git"].map(plant).join("; ")),
      call("reset"),
      shell("true"),
      finish(),
    ],
  });
  expect((await lab.json("run", "goal.yaml")).code).toBe(0);
  expect((await lab.roslin("doctor")).code).toBe(0);
  for (const [name, text] of Object.entries({ ...files, "tools/new": "free\n" }))
    expect(readFileSync(lab.path(name), "utf8")).toBe(text);
  expect([model.turns[2].news, existsSync(lab.path("escaped"))]).toEqual([expect.stringContaining("read-only"), false]);
});

test("a pull does not apply a clone's change of the goal file", async ({ lab }) => {
  const goal = `workspace: {path: ., mode: isolated}\ncommands: ["echo 'sandbox: host' >> goal.yaml"]\n`;
  lab.write("project/goal.yaml", goal);
  const { code, stdout } = await lab.roslin("run", "project/goal.yaml", "--name", "test", "--sandbox", lab.sandbox);
  expect([readFileSync(lab.path("project/goal.yaml"), "utf8"), code, stdout]).toEqual([
    goal,
    1,
    expect.stringContaining("not-applied/goal.yaml"),
  ]);
});

test("a link in the folder leads neither a sandbox nor a prompt to the user's other files", async ({ lab }) => {
  const elsewhere = lab.machine();
  symlinkSync(elsewhere.folder, lab.path("workspace"));
  expect((await lab.run("commands: [ls]")).view.error.message).toContain("name it with --workspace");
  lab.write("work/a.md", "A note");
  symlinkSync(elsewhere.write("private.md", "private"), lab.path("work/items.md"));
  const { view } = await lab.run("workspace: work\nclones: {a: {each: {lines: items.md}, commands: [ls]}}");
  expect(view.error.message).toContain("leads out of the workspace");
  expect((await lab.json("memory", "add", "notes", "work")).view).toMatchObject({
    added: 1,
    skipped: [expect.stringContaining("items.md")],
  });
});

test("an editor's MCP file is read as the editor reads it, and its restrictions hold", async ({ lab }) => {
  symlinkSync(installed("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), lab.path("server.js"));
  const server = (more) => `{"command": "node", "args": ["server.js", "\${workspaceFolder}"], ${more}}`;
  lab.write(
    ".vscode/mcp.json",
    `{ /* mine */ "servers": {
      "a": ${server('"includeTools": ["read_text_file", "write_file"], "excludeTools": ["write_*"]')}, // the reader
      "b": ${server('"enabled": false')},
    }}`,
  );
  const model = await lab.model({ lead: [call("a__write_file", { path: lab.path("made"), content: "" }), finish()] });
  await lab.run("goal: g\nmcp: .vscode/mcp.json");
  expect([model.turns[0].tools.filter((name) => name.includes("__")), existsSync(lab.path("made"))]).toEqual([
    ["a__read_text_file"],
    false,
  ]);
});

test("a changed goal file keeps a template's child narrow, and its new approvals apply to that child", async ({
  lab,
}) => {
  await lab.client();
  const model = await lab.model({
    lead: [call("clone", { name: "kid", goal: "g" }), call("wait"), finish()],
    kid: [call("ask", { to: "user", text: "Well" }), call("read", { path: "private/a" }), finish()],
  });
  const goal = "goal: g\ntemplate: {tools: [read, ask]}\n";
  await lab.run(goal);
  await lab.json("resume", "test", "--file", lab.write("b.yaml", `${goal}approve: ["Read(private/**)"]`));
  await lab.roslin("answer", "test", "Yes");
  expect((await lab.json("wait", "test")).view.questions).toMatchObject([
    { clone: "kid", action: "read", text: "private/a" },
  ]);
  expect(model.turnsOf("kid").map(({ tools }) => tools.join())).toEqual(Array(2).fill("read,ask,finish"));
});
