// @module-tag own-stack

import { readdirSync, readFileSync } from "node:fs";
import { call, finish, KEY, shell, test, together } from "@roslin/testkit";
import { expect } from "vitest";

test("what a model writes is run and written as typed, and is masked wherever it is shown", async ({ lab }) => {
  await lab.client();
  lab.write(".env", "WORKER_API_KEY=acme-worker\nPOSTGRES_PASSWORD=postgres\n");
  lab.env.GITHUB_TOKEN = "ghp_0123456789abcdef";
  lab.write("workspace/image", "acme/old:1\npostgres\nghp_0123456789abcdef\n");
  const model = await lab.model({
    lead: [
      together(
        call("edit", { path: "image", old: "old:1", new: "acme-worker:2" }),
        call("write", { path: "acme-worker.md", content: KEY }),
        call("clone", { name: "kid", goal: `Use ${KEY}`, check: "test -s acme-worker.md" }),
        call("send", { to: "kid", text: `${"x".repeat(180)} ${KEY}` }),
        shell("cat image"),
      ),
      call("wait"),
      call("ask", { to: "user", text: `Is it ${KEY}?` }),
      { text: KEY, ...finish(`It is ${KEY}`) },
    ],
    kid: () => finish(),
  });
  const paused = await lab.run("goal: g", "--debug");
  await lab.roslin("answer", "test", "Yes");
  const ended = await lab.json("wait", "test");
  expect([ended.code, ended.clone("kid").checked]).toEqual([0, true]);
  expect([lab.read("image").split("\n")[0], lab.read("acme-worker.md")]).toEqual(["acme/acme-worker:2", KEY]);
  expect(model.turnsOf("lead")[1].news).toContain("acme/[redacted]:2\npostgres\n[redacted]\n");

  const logs = readdirSync(lab.home("logs/test")).map((name) => readFileSync(lab.home("logs/test", name), "utf8"));
  // From a terminal that does not have the key.
  lab.env.OPENAI_API_KEY = undefined;
  await lab.roslin("report", "test");
  const commands = await Promise.all([
    lab.roslin("export", "test"),
    lab.roslin("top", "test", "--json"),
    lab.roslin("distill", "test"),
  ]);
  const shown = [paused, ended, ...commands].flatMap(({ stdout, stderr }) => [stdout, stderr]);
  for (const text of [...logs, ...shown, readFileSync(ended.view.report, "utf8")])
    expect(text).not.toContain(KEY.slice(0, 12));
  expect(commands[2].stdout).toContain("write: ${{ env.WORKER_API_KEY }}.md");
});

test("a call that waits for consent, and a tool's state, come through an export unchanged", async ({ lab }) => {
  await lab.client();
  lab.env.WORKER_API_KEY = "acme-worker";
  lab.write(
    "keep.js",
    `export default { name: "keep", description: "d", run(_, { state }) {
      const before = state.name; state.name = "acme-worker"; return String(before === state.name); } };`,
  );
  const model = await lab.model({ lead: [call("keep"), shell("touch acme-worker"), call("keep"), finish()] });
  await lab.run("goal: g\ntools: [./keep.js]\napprove: [touch *]");
  await lab.roslin("export", "test", "--out", "saved.json");
  expect(readFileSync(lab.path("saved.json"), "utf8")).not.toContain("acme-worker");
  await lab.roslin("import", "saved.json", "--name", "again");
  await lab.roslin("approve", "again");
  expect((await lab.json("resume", "again")).code).toBe(0);
  expect([readdirSync(lab.path("workspace")), model.turns.at(-1).news]).toEqual([["acme-worker"], "true"]);
});
