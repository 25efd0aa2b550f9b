// @module-tag own-stack

import { existsSync } from "node:fs";
import { finish, shell, test, until } from "@roslin/testkit";
import { expect } from "vitest";

const WORK = shell("touch began; until test -e go; do sleep 0.1; done; echo whole > f");

async function hasBegun(lab) {
  await lab.model({ lead: [WORK, { text: "done" }, finish()] });
  return () => until(() => existsSync(lab.path("workspace", "began")));
}

test("a closed terminal leaves the swarm running, in the middle of its command", async ({ lab }) => {
  const begun = await hasBegun(lab);
  const tty = lab.tty("run", "--goal", "g", "--name", "test", "--sandbox", lab.sandbox);
  await begun();
  tty.close();
  expect(await tty.exited).toBe(129);
  lab.write("workspace/go", "");
  expect([(await lab.json("wait", "test")).code, lab.read("f")]).toEqual([0, "whole\n"]);
});

test("a chat finishes its turn when its terminal closes", async ({ lab }) => {
  const begun = await hasBegun(lab);
  const tty = lab.tty("chat", "test", "--sandbox", lab.sandbox);
  await tty.shows("›");
  tty.press("work\r");
  await begun();
  tty.close();
  await lab.reaches("running");
  lab.write("workspace/go", "");
  await tty.exited;
  expect([lab.read("f"), lab.said("lead", "text")]).toEqual(["whole\n", ["done"]]);
});

test("a command whose output goes to no terminal, as under nohup, goes on after SIGHUP", async ({ lab }) => {
  const begun = await hasBegun(lab);
  const run = lab.launch("goal: g");
  await begun();
  run.kill("SIGHUP");
  lab.write("workspace/go", "");
  expect([(await run.outcome).code, lab.read("f")]).toEqual([0, "whole\n"]);
});
