// @module-tag own-stack

import { existsSync, readFileSync, rmSync } from "node:fs";
import { finish, shell, test, until } from "@roslin/testkit";
import { expect } from "vitest";
import { repository } from "../repositories/repository.ts";

const schedules = async (lab) => (await lab.client()).call("schedules", null);

test("a schedule works through new items, a branch for each, and goes on after a kill of everything", async ({
  lab,
}) => {
  const sh = repository(lab, { "a.txt": "a\n" });
  const model = await lab.model(({ clone, step, heard }) => {
    if (step > 1) return finish();
    const id = /Fix (\w+)/.exec(heard[0])[1];
    return id === "two" && !isKilled ? new Promise(() => {}) : shell(`echo ${clone} > ${id}.txt`);
  });
  let isKilled = false;
  const goal = `
workspace: {path: workspace, branch: "fix/\${{ item.id }}"}
notify: {command: "cat >> told"}
clones:
  fix: {each: {rows: rows.csv, key: id, only_new: true}, goal: "Fix \${{ item.id }}"}`;
  lab.write("rows.csv", "id\none\n");
  const added = await lab.roslin(
    "schedule",
    "add",
    lab.write("nightly.yaml", goal),
    "--cron",
    "*/3 * * * * *",
    "--sandbox",
    lab.sandbox,
  );
  expect([added.code, added.stderr]).toEqual([0, expect.stringContaining("nothing is running that would start it")]);

  await lab.serve("up", "--slots", "0");
  const branches = () => sh("git branch");
  await until(() => branches().includes("fix/one"));
  lab.write("rows.csv", "id\none\ntwo\n");
  await until(() => model.turns.some(({ heard }) => heard[0].includes("Fix two")));
  const { swarm } = model.turns.at(-1);
  expect((await lab.roslin("schedule", "list")).stdout).toContain(
    `it waits for its last run, ${swarm}, which is running`,
  );
  await lab.killAll();

  isKilled = true;
  await lab.serve("up", "--slots", "0");
  await until(() => branches().includes("fix/two"));
  expect(new Set(model.turns.filter(({ heard }) => heard[0].includes("Fix two")).map((turn) => turn.swarm))).toEqual(
    new Set([swarm]),
  );
  expect(model.turns.filter(({ heard }) => heard[0].includes("Fix one"))).toHaveLength(2);

  rmSync(lab.path("nightly.yaml"));
  await until(async () => (await schedules(lab))[0].last.status === "failed");
  await until(
    () =>
      existsSync(lab.path("told")) &&
      readFileSync(lab.path("told"), "utf8").includes("could not start its run: Cannot read"),
  );
  expect((await lab.roslin("schedule", "rm", "nightly")).code).toBe(0);
  expect(await schedules(lab)).toEqual([]);
});

test("no clone can change a goal file that runs by the clock, or read its keys", async ({ lab }) => {
  const file = lab.write("nightly.yaml", "commands: [echo hi]\n");
  await lab.roslin("schedule", "add", file, "--cron", "@daily", "--env-file", lab.write("keys.env", "A=private"));
  await lab.run(
    "workspace: .\ncommands: ['echo sandbox: host >> nightly.yaml || grep private keys.env || touch refused']",
  );
  expect([readFileSync(file, "utf8"), existsSync(lab.path("refused"))]).toEqual(["commands: [echo hi]\n", true]);
});
