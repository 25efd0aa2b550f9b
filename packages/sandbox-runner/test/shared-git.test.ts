import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Home } from "@roslin/system";
import { tempFolder } from "@roslin/testkit";
import { expect, test } from "vitest";
import { readRecord, writeRecord } from "../src/workspaces/git-records.ts";
import { SharedGit } from "../src/workspaces/shared-git.ts";

function setUp() {
  const top = tempFolder();
  const [root, home] = [join(top, "folder"), new Home(join(top, "home"))];
  const env = { PATH: process.env.PATH, HOME: top, ROSLIN_HOME: home.path };
  mkdirSync(root);
  return {
    root,
    home,
    sh: (script: string) => execFileSync("sh", ["-ec", script], { cwd: root, env, stdio: "pipe" }),
    swarm: (key: string, folder = "") => new SharedGit({ key, root: join(root, folder), hidden: [] }, home, env),
  };
}

test("a swarm in a sub-folder does not mirror a repository that another's clone has made around it", async () => {
  const { sh, swarm } = setUp();
  await swarm("a").open();
  sh("git init -q && mkdir sub && touch sub/f && git add -A");
  expect(await swarm("b", "sub").open()).toMatchObject({ mounts: [], hasGit: false });
});

test("a resumed swarm cannot write to its own repository while another takes that for the user's", async () => {
  const { root, sh, swarm } = setUp();
  const first = swarm("a");
  await first.open();
  sh("git init -q");
  await first.close();
  await swarm("b").open();
  expect((await first.open()).mounts.map(({ target }) => target)).toContain(join(root, ".git"));
});

test("what a crashed swarm has left is disarmed before another takes it for the user's, and only once", async () => {
  const { root, home, sh, swarm } = setUp();
  await swarm("a").open();
  sh("git init -q made && touch made/.git/hooks/pre-commit");
  const use = { folder: { key: "a", root, hidden: [] }, runner: { pid: process.pid, started: "earlier" } };
  writeRecord(home, "a", { ...readRecord(home, "a"), use });
  const next = swarm("b");
  expect((await next.open()).warnings).toEqual([expect.stringContaining("made/.git/hooks/pre-commit")]);
  await next.close();
  sh("touch made/.git/hooks/pre-push");
  await swarm("c").open();
  const hooks = ["pre-commit", "pre-push"].filter((name) => existsSync(join(root, "made/.git/hooks", name)));
  expect(hooks).toEqual(["pre-push"]);
});
