import { existsSync, readFileSync } from "node:fs";
import { call, finish, gate, KEY, shell, test, together, until } from "@roslin/testkit";
import { expect } from "vitest";
import { repository } from "./repository.ts";

const LIBRARY = {
  "lib.sh": "greet() { echo hi; }\n",
  "uses/a.sh": "greet\n",
  "t.sh": "set -e; . ./lib.sh; for f in uses/*; do . ./$f; done\n",
};

test("a broken merge goes back to the clone that broke it, and the branch has a commit for each clone", async ({
  lab,
}) => {
  const sh = repository(lab, {
    ...LIBRARY,
    ".gitignore": "dist/\n",
    ".gitattributes": "*.txt text eol=crlf\n",
    notes: "0\n",
  });
  sh("echo stashed > notes; git stash -q; echo staged > notes; git add notes; echo mine > untracked");
  const state = () => sh("cat .git/index | cksum; git stash list; git rev-parse HEAD; cat notes; ls");
  const before = state();
  const landed = (name) => until(() => lab.said(name, "merge").includes("merged its changes"));
  const begun = gate();
  const model = await lab.model({
    rename: [
      () =>
        begun.opened.then(() =>
          shell("cat notes; ls; sed -i.old s/greet/hello/ lib.sh uses/a.sh; rm *.old uses/*.old"),
        ),
      finish(`Renamed it, with ${KEY}`),
    ],
    caller: [
      () => {
        begun.open();
        return shell(
          "echo greet > uses/b.sh; git add -A; git commit -qm 'Call it'; printf 'a\\r\\n' > b.txt; mkdir dist; echo r > dist/r",
        );
      },
      () => landed("rename").then(() => finish()),
      shell("echo hello > uses/b.sh"),
      finish("Added a caller"),
    ],
    innocent: [shell("echo : > uses/c.sh"), () => until(() => model.turnsOf("caller").length > 2).then(() => finish())],
  });
  const goal =
    "workspace: {check: sh t.sh}\nclones: {rename: Rename greet, caller: Add a caller, innocent: Add a no-op}";
  const { code, view, stderr } = await lab.run(goal, "--branch", "fix");

  expect([code, view.files, view.branches]).toMatchObject([0, [], [{ name: "fix", commits: 4 }]]);
  expect(stderr).toContain("will not see your uncommitted changes: notes");
  expect(model.turnsOf("rename")[1].news).toMatch(/^0\nlib.sh\s+notes\s+t.sh\s+uses\n/);
  expect(model.turnsOf("caller")[2].news).toMatch(/fails a check.*greet: .*not found/s);
  expect(model.turnsOf("innocent")).toHaveLength(2);
  expect(sh("git log --format='%an: %s' main..fix").split("\n").sort()).toEqual(
    ["Add a caller", "Add a no-op", "Call it", "Rename greet"].map((subject) => `Test User: ${subject}`),
  );
  expect(sh("git log fix")).toContain("Renamed it, with [redacted]");
  expect(sh("git show fix:uses/b.sh fix:notes; git show fix:b.txt | wc -c; git ls-tree fix dist")).toMatch(
    /^hello\n0\n *2$/,
  );
  expect([readFileSync(`${view.outputs}/dist/r`, "utf8"), state()]).toEqual(["r\n", before]);
  expect(view.changes).toContainEqual({ path: "lib.sh", how: "changed", added: 1, removed: 1 });

  const again = await lab.roslin("wait", "test");
  expect(again.stdout).toMatch(
    /lib.sh +\+1 -1.*passed +sh t.sh.*fix, with 4 commits.*log -p \w+\.\.fix.*push -u origin fix/s,
  );
  expect((await lab.run(goal, "--branch", "fix", "--name", "other")).view.error.message).toContain("never overwrites");
  expect([sh("git branch --format='%(refname:short)'"), (await lab.roslin("rm", "test")).code]).toEqual([
    "fix\nmain",
    0,
  ]);
});

test("a base that fails the workspace's check costs no token, and a retry sees the user's fix", async ({ lab }) => {
  const sh = repository(lab, { "t.sh": "exit 3\n" });
  const model = await lab.model({
    a: [together(shell("touch a"), finish())],
    b: [together(shell("touch b"), finish())],
  });
  const { code, stderr } = await lab.run("workspace: {branch: fix, check: sh t.sh}\nclones: {a: g, b: g}");
  expect([code, model.turns]).toEqual([2, []]);
  expect(stderr).toMatch(/exited with 3.*give it to the lead instead/s);
  sh("echo true > t.sh; git commit -qam fixed");
  expect((await lab.json("resume", "test", "--failed")).code).toBe(0);
  expect(sh("git log --format=%s fix; git ls-tree --name-only fix")).toBe("g\ng\nfixed\nfirst\na\nb\nt.sh");
});

test("each item gets a branch of its own, in a sub-folder that has its history", async ({ lab }) => {
  const sh = repository(lab, { "app/f": "0\n", "other/g": "0\n" });
  const commands = ['test "$(git log --format=%s)$(git status --porcelain)" = first', 'echo "$ITEM" > f'];
  const goal = {
    workspace: { path: "workspace/app", branch: "port/${{ item }}" },
    clones: { p: { each: ["src/a b.js", "../x"], commands } },
  };
  const { view } = await lab.run(JSON.stringify(goal));
  expect(view.branches.map(({ name }) => name).sort()).toEqual(["port/src-a-b-js", "port/x"]);
  expect(sh("git diff --name-only main port/x; git show port/x:app/f port/src-a-b-js:app/f")).toBe(
    "app/f\n../x\nsrc/a b.js",
  );
  expect((await lab.roslin("diff", "test/p-2")).stdout).toContain("-0\n+../x\n");
});

test("a lead's children become commits, and their ignored files reach its check and the user", async ({ lab }) => {
  const sh = repository(lab, { ".gitignore": "dist/\nnode_modules/\n", f: "0\n" });
  lab.write("workspace/dist/mine", "mine");
  const build =
    "echo 1 > g; mkdir -p dist node_modules/p; echo r | tee dist/report dist/mine node_modules/p/i; dd if=/dev/null of=dist/big bs=1048576 seek=101";
  await lab.model({
    lead: [
      together(call("clone", { name: "aide", goal: "Add g" }), call("wait")),
      together(shell("echo 1 > f"), finish()),
    ],
    aide: [together(shell(build), finish())],
  });
  const { code, view } = await lab.run("workspace: {mode: isolated}\ngoal: Change f", "--check", "test -s dist/report");
  expect([code, view.files, lab.read("dist/mine")]).toEqual([0, ["f", "g", "dist/report"], "mine"]);
  expect([readFileSync(`${view.outputs}/dist/mine`, "utf8"), existsSync(lab.path("workspace/node_modules"))]).toEqual([
    "r\n",
    false,
  ]);
  expect(existsSync(`${/They are in (\S+),/.exec(lab.said("aide").join())[1]}/dist/big`)).toBe(true);

  expect((await lab.roslin("pull", "test", "--branch", "main")).code).toBe(2);
  await lab.roslin("pull", "test", "--branch", "later");
  expect(sh("git log --format=%s --name-only main..later")).toBe("Change f\n\nf\nAdd g\n\ng");
  await lab.roslin("undo", "test");
  expect(sh("git status --porcelain")).toBe("");
  expect((await lab.json("pull", "test")).view.written).toEqual(["f", "g"]);
});

test("nothing is written or remembered if the lead fails, or written if the user has switched branches", async ({
  lab,
}) => {
  const sh = repository(lab, { f: "0\n" });
  await lab.model({
    a: [shell("echo 1 > f"), finish()],
    lead: [call("finish", { result: "Do not use it", failed: true })],
    b: [() => Promise.resolve(sh("git switch -qc other")).then(() => shell("touch g")), finish()],
  });
  const { code, view } = await lab.run("workspace: {mode: isolated}\nclones: {a: {goal: g, check: grep 1 f}}\ngoal: g");
  expect([code, view.withheld, lab.read("f")]).toEqual([1, "the lead did not succeed", "0\n"]);
  expect(lab.said("a").join()).toContain("remembered its solution");
  expect((await lab.json("memory", "list", "--all")).stdout).not.toContain('"memories": 1');
  await lab.roslin("pull", "test");
  expect(lab.read("f")).toBe("1\n");

  const second = await lab.run("workspace: {mode: isolated}\nclones: {b: g}", "--name", "second");
  expect([second.code, existsSync(lab.path("workspace/g"))]).toEqual([1, false]);
  expect(second.view.withheld).toContain("you are now on other");
});

test("in a shared workspace, undo brings back untracked files, keeps later edits, and saves what it replaces", async ({
  lab,
}) => {
  const sh = repository(lab, { f: "1\n2\n3\n4\n5\n", ".gitignore": "out\n" });
  lab.write("workspace/draft", Buffer.from("caf\xe9\n", "latin1"));
  const { view } = await lab.run("commands: ['rm draft; sed -i.old s/1/one/ f; rm f.old; touch out; echo n > new']");
  expect(view.changes.map(({ path, how }) => `${how} ${path}`)).toEqual(["deleted draft", "changed f", "added new"]);
  sh("sed -i.old s/5/five/ f; rm f.old; echo edited > new");
  expect((await lab.roslin("diff", "test", "--stat")).stdout).toContain("3 files changed, +2 -2");
  expect([(await lab.roslin("undo", "test")).code, lab.read("draft")]).toEqual([1, ""]);
  const { saved } = (await lab.json("undo", "test", "--keep-mine")).view;
  expect([lab.read("f"), lab.read("new"), readFileSync(lab.path("workspace/draft"), "latin1")]).toEqual([
    "1\n2\n3\n4\nfive\n",
    "edited\n",
    "caf\xe9\n",
  ]);
  expect(readFileSync(`${saved}/f`, "utf8")).toBe("one\n2\n3\n4\nfive\n");
  expect((await lab.roslin("undo", "test")).stdout).toContain("nothing to undo");
});
