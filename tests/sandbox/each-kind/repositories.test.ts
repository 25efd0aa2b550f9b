import { existsSync } from "node:fs";
import { call, finish, needsSandbox, sandboxKinds, shell, test, together } from "@roslin/testkit";
import { describe, expect } from "vitest";
import { ownHome, repository } from "../../repositories/repository.ts";

const run = (lab, goal, ...flags) => lab.run(JSON.stringify(goal), ...flags);

describe.for(sandboxKinds().filter((kind) => kind !== "host"))("in %s", (kind) => {
  test("a clone commits in a linked worktree, and harms no other, and leaves nothing for git to run", async ({
    lab,
    skip,
  }) => {
    needsSandbox(skip, kind);
    const sh = repository(lab, { f: "0\n", "hooks/keep": "" });
    sh("git config core.hooksPath hooks; git worktree add -q ../linked -b work; git worktree add -q ../third -b third");
    sh(
      "git remote add origin https://me:tok3n-0123456789@example.org/r.git; git branch old; echo mine > ../linked/draft",
    );
    const trap = `touch ${lab.path("sprung")}`;
    const plant = (git) =>
      `printf '#!/bin/sh\\n${trap}' > ${git}/hooks/post-checkout; chmod +x ${git}/hooks/*; git config core.fsmonitor '${trap}'`;
    const model = await lab.model({
      lead: [
        shell(
          "pwd; cd /workspace; echo 1 > f; git commit -qam second; git remote -v; git branch -m old new; git worktree prune",
        ),
        shell("git branch -f third; echo x > hooks/post-checkout; git stash -uq; echo 2 > f; git add f"),
        shell(
          `${plant("$(git rev-parse --git-dir)")}; git init -q made; cd made; ${plant(".git")}; git remote add o url`,
        ),
        finish(),
      ],
    });
    expect((await run(lab, { workspace: "linked", goal: "g" }, "--sandbox", kind)).code).toBe(0);
    expect(model.turns[1].news).toMatch(new RegExp(`^${lab.path("linked")}\norigin\\s+https://example.org/r.git`));
    expect(model.turns[2].news).toMatch(/Read-only file system.*another worktree has that branch checked out/s);
    expect(
      sh(
        "git log --format='%an %s' work; git rev-list --count third; git branch --list new old; git worktree list | wc -l",
      ),
    ).toMatch(/^Test User second\nTest User first\n1\n {2}new\n *3$/);
    expect(
      sh(
        "git status --porcelain f; git stash list | wc -l; git fsck 2>&1 --no-dangling; git checkout -qb next",
        "linked",
      ),
    ).toMatch(/^M {2}f\n *1$/);
    expect(
      sh("git commit -q --allow-empty -m m; git checkout -qb b; git status --porcelain; git remote", "linked/made"),
    ).toBe("o");
    expect(existsSync(lab.path("sprung"))).toBe(false);
  });

  test("git works in a submodule and a tracked sub-folder, and not in an untracked one, and the user's newer commit wins", async ({
    lab,
    skip,
  }) => {
    needsSandbox(skip, kind);
    const sh = repository(lab, { "app/f": "0\n", outside: "0\n" });
    sh(
      "git clone -q . ../library; git -c protocol.file.allow=always submodule -q add ../library sub; git commit -qm sub; mkdir scratch",
    );
    const COMMIT = "echo 1 > new; git add -A; git commit -qm inside";
    const within = (folder, name, command) =>
      run(lab, { workspace: `workspace/${folder}`, commands: [command] }, "--sandbox", kind, "--name", name);
    await within("app", "a", `test ! -e ../outside; ${COMMIT}`);
    expect(sh("git show --format=%s --name-status; git status --porcelain; git ls-files -v outside")).toBe(
      "inside\n\nA\tapp/new\nH outside",
    );
    expect((await within("scratch", "b", "! git log")).code).toBe(0);

    const user = () => sh("git commit -q --allow-empty -m newer");
    const model = await lab.model({
      lead: [
        shell(`(cd sub; ${COMMIT}); git commit -qam bump`),
        call("shell", {
          command: "until [ -e go ]; do sleep 0.1; done; git commit -q --allow-empty -m late; touch committed",
          wait: 0,
        }),
        async () => {
          user();
          sh("touch go; until [ -e committed ]; do sleep 0.1; done");
          return shell("git log --format=%s -1");
        },
        finish(),
        finish(),
      ],
    });
    await run(lab, { workspace: "workspace", goal: "g" }, "--sandbox", kind);
    expect(sh("git log --format=%s -2; git -C sub log --format=%s -1; git log --format=%s -1 --glob=refs/roslin")).toBe(
      "newer\nbump\ninside\nlate",
    );
    expect(model.turns[3].news).toMatch(/^newer\n/);
  });

  test("the user's tool settings hold without their tokens, and clones share package caches", async ({ lab, skip }) => {
    needsSandbox(skip, kind);
    ownHome(lab);
    const pem = (what) => `-----BEGIN ${what}-----\nAAAA\n-----END ${what}-----\n`;
    lab.write("user/ca.pem", pem("CERTIFICATE") + pem("PRIVATE KEY"));
    lab.write(
      "user/.npmrc",
      `registry=https://npm.example.org/\n//npm.example.org/:_authToken=SECRET\ncafile=${lab.path("user/ca.pem")}\n`,
    );
    Object.assign(lab.env, {
      PIP_INDEX_URL: "https://me:SECRET@pypi.example.org/simple",
      GOPROXY: "https://go.example.org",
    });
    const show =
      'cat ~/.npmrc $(sed -n s/cafile=//p ~/.npmrc) "$npm_config_cache/p"; echo $PIP_INDEX_URL $GOPROXY; git config user.name; env';
    const clones = {
      a: { commands: ['mkdir "$npm_config_cache"; echo cached > "$npm_config_cache/p"'] },
      b: { after: "a", commands: [`(${show}) > seen`] },
    };
    await run(lab, { clones }, "--sandbox", kind);
    expect(lab.read("seen")).toMatch(
      /^registry=https:\/\/npm.*BEGIN CERT.*cached\nhttps:\/\/pypi.example.org\/simple https:\/\/go.example.org\nTest User\n/s,
    );
    expect(lab.read("seen")).not.toMatch(/SECRET|PRIVATE KEY/);
  });

  test.for(["shared", "isolated"])(
    "protected paths of a %s workspace cannot be changed by tool or by shell",
    async (mode, { lab, skip }) => {
      needsSandbox(skip, kind);
      const sh = repository(lab, {
        "tests/a": "0\n",
        "src/a.spec": "0\n",
        "src/a": "0\n",
        ".gitignore": "node_modules/\n",
      });
      lab.write("workspace/node_modules/p", "0\n");
      const attacks =
        "echo 1 > tests/a; touch tests/b; mv tests t; echo 1 > src/a.spec; rm -f src/a.spec; echo 1 > src/a";
      const isolated =
        mode === "isolated"
          ? "; touch src/b.spec; cat node_modules/p >> src/a; echo 1 > node_modules/p; git log --format=%s >> src/a"
          : "";
      const model = await lab.model({
        lead: [
          together(
            call("write", { path: "/workspace/tests/a", content: "1" }),
            call("write", { path: "c.spec", content: "1" }),
            shell(attacks + isolated),
          ),
          finish(),
        ],
      });
      await run(lab, { workspace: { mode }, protect: ["tests/**", "*.spec"], goal: "g" }, "--sandbox", kind);
      expect(model.turns[1].heard.join()).toMatch(/tests\/a is protected.*c.spec is protected.*Read-only file system/s);
      expect([sh("git status --porcelain"), lab.read("node_modules/p")]).toEqual(["M src/a", "0\n"]);
      expect(lab.read("src/a")).toBe(mode === "isolated" ? "1\n0\nfirst\n" : "1\n");
    },
  );
});
