import { execFileSync } from "node:child_process";
import { renameSync } from "node:fs";
import { call, finish, needsSandbox, sandboxKinds, shell, test } from "@roslin/testkit";
import { describe, expect } from "vitest";

describe.for(sandboxKinds().filter((kind) => kind !== "host"))("in %s", (kind) => {
  const repository = (lab, ...tracked) => {
    const git = (...args) => execFileSync("git", args, { cwd: lab.folder, encoding: "utf8" });
    lab.write("code", "1\n");
    git("init", "-q");
    for (const setting of ["user.name", "user.email"]) git("config", setting, "a");
    git("add", "code", ...tracked);
    git("commit", "-qm", "first");
    lab.write(".git/info/exclude", "/home\n/goal-*\n");
    return git;
  };
  const COMMIT = shell("echo 2 > code; git add -A && git commit -qm second; cat .env; git status --short");

  test("a tracked .env is seen as committed, and a commit leaves it alone", async ({ lab, skip }) => {
    needsSandbox(skip, kind);
    lab.write(".env", "MY_TOKEN=\n");
    const git = repository(lab, ".env");
    lab.write(".env", "MY_TOKEN=real-0123456789\n");
    const model = await lab.model({ lead: [COMMIT, finish()] });
    await lab.run("goal: g\nworkspace: .", "--sandbox", kind);
    expect(model.turns[1].news).toBe("MY_TOKEN=\n[exit code 0]");
    expect([git("show", "--format=%s", "--name-only"), git("status", "--short")]).toEqual([
      "second\n\ncode\n",
      " M .env\n",
    ]);
  });

  test("a stash works around the goal file, whether that is changed or untracked", async ({ lab, skip }) => {
    needsSandbox(skip, kind);
    lab.write("job.yaml", "");
    const git = repository(lab, "job.yaml");
    lab.write("job.yaml", "workspace: .\ninstructions: rules\ncommands: [git stash -u, git stash pop]");
    for (const name of ["rules", "code"]) lab.write(name, "mine");
    expect((await lab.json("run", "job.yaml", "--sandbox", kind)).code).toBe(0);
    expect([git("status", "--short"), git("stash", "list")]).toEqual([" M code\n M job.yaml\n?? rules\n", ""]);
  });

  test("any other .env is said to be hidden, stays out of git, and stays hidden when it is saved again", async ({
    lab,
    skip,
  }) => {
    needsSandbox(skip, kind);
    const git = repository(lab);
    lab.write(".env", "PLAIN=mine\n");
    const afterSaving = () => {
      renameSync(lab.write("saved", "PLAIN=mine\n"), lab.path(".env"));
      return shell("cat .env");
    };
    const model = await lab.model({ lead: [COMMIT, call("read", { path: ".env" }), afterSaving, finish()] });
    await lab.run("goal: g\nworkspace: .", "--sandbox", kind);
    expect(model.turns.map(({ news }) => news)).toEqual([
      expect.stringMatching(/hidden from you, so they look empty: .*\.env/),
      "[exit code 0]",
      expect.stringContaining("is hidden from you"),
      "[exit code 0]",
    ]);
    expect(git("ls-files")).toBe("code\n");
  });
});
