// @module-tag own-stack

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { needsProgram, Rig, test } from "@roslin/testkit";
import { expect } from "vitest";

const withLimit = (limit) => ["sh", "-c", `ulimit -n ${limit} && exec "$@"`, "sh"];

test("a limit on open files that is too low is refused, and the lowest other works", async ({ lab, skip }) => {
  needsProgram(skip, "Linux, to read the limit", "test", "-e", "/proc/self/limits");
  const goal = "workspace: {mode: isolated}\nclones: {c: {count: 4, commands: ['echo x >> $CLONE']}}";
  lab.prefix = withLimit(32);
  const refused = await lab.run(goal);
  expect([refused.code, refused.view.error.message]).toEqual([2, expect.stringMatching(/only 32 .*`ulimit -n/)]);

  lab.prefix = withLimit(64);
  const { code, stderr } = await lab.run(goal);
  expect([code, [1, 2, 3, 4].map((each) => lab.read(`c-${each}`)).join("")], stderr).toEqual([0, "x\n".repeat(4)]);
  expect(stderr).not.toMatch(/its process|Too many/);
});

test("a runner that runs out of descriptors says so, and the command runs once when it has some", async ({
  lab,
  skip,
}) => {
  needsProgram(skip, "prlimit", "prlimit", "--version");
  lab.write("workspace/n", "");
  const rig = await Rig.start(lab.context);
  const sandbox = rig.sandbox(lab.path("workspace"), { kind: lab.sandbox });
  await sandbox.call("describe");
  await sandbox.call("leave", { state: "idle" });
  sandbox.epoch += 1;
  const { pid } = rig.nodes.runner;
  const once = rig.bus.runner(rig.nodes.name, 0);
  rig.bus.runner = () => once;

  const errors = [];
  // Each higher limit lets the start of the sandbox get further.
  for (let limit = readdirSync(`/proc/${pid}/fd`).length; lab.read("n") === "" && errors.length < 20; limit += 3) {
    execFileSync("prlimit", [`--pid=${pid}`, `--nofile=${limit}:`]);
    await sandbox.run("echo x >> n", { id: "9" }).catch((error) => errors.push(error.message));
  }
  await rig.close();
  expect(lab.read("n"), errors.join("\n")).toBe("x\n");
  expect([...new Set(errors)]).toEqual([expect.stringMatching(/Too many files are open.*`ulimit -n/)]);
});
