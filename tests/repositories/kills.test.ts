// @module-tag own-stack
// @module-tag slow

import { signalProcess, test, until } from "@roslin/testkit";
import { expect } from "vitest";
import { repository } from "./repository.ts";

test.for(["its clone", "the runner"])(
  "a tree that was being tested when %s was killed is taken out, and tested again",
  async (victim, { lab }) => {
    const sh = repository(lab, { f: "0\n" });
    // The first check of the tree with both clones' work leaves a mess, and never ends.
    const hang = `touch ~/again junk; echo junk > f; ${lab.sleep}`;
    const check = `[ ! -e a ] || [ ! -e b ] || [ -e ~/again ] || { ${hang}; }; test ! -e junk`;
    const after = 'until [ -e "$npm_config_cache" ]; do sleep 0.1; done';
    const clones = { a: { commands: ["touch a"], check: "test -e a" }, b: { commands: [`${after}; touch b`] } };
    const guard = `${check} && if [ -e a ]; then touch "$npm_config_cache"; fi`;
    await lab.run(JSON.stringify({ workspace: { branch: "fix", check: guard }, clones }), "--detach");
    await until(() => lab.sleepers() === 1);
    const pid =
      victim === "the runner"
        ? lab.processes("runner")[0].pid
        : await until(() => lab.log("b").findLast(({ type }) => type === "started")?.pid);
    signalProcess(pid, "SIGKILL");
    if (victim === "the runner") {
      await lab.reaches("paused");
      await lab.roslin("resume", "test", "--detach");
    }
    // Nothing follows the swarm, and it still makes its branch.
    await until(() => sh("git branch --list fix"));
    expect(sh("git ls-tree --name-only fix; git show fix:f")).toBe("a\nb\nf\n0");
    expect(lab.said("b", "merge").filter((line) => line.startsWith("testing"))).toHaveLength(2);
  },
);
