import { test, until } from "@roslin/testkit";
import { expect } from "vitest";
import { repository } from "../repositories/repository.ts";

test("a repository that a clone has made gives the next swarm no folder of the user's", async ({ lab }) => {
  repository(lab, { a: "a" });
  const elsewhere = lab.write("elsewhere/file", "private").replace(/\/file$/, "");
  const plant = [
    `git init -q listed && echo ${elsewhere} > listed/.git/objects/info/alternates`,
    `git init -q linked && rm -r linked/.git/objects && ln -s ${elsewhere} linked/.git/objects`,
    "git clone -q . copy",
  ];
  expect((await lab.run(`commands: ${JSON.stringify(plant)}`)).code).toBe(0);
  const look = `cat ${elsewhere}/file /run/roslin-git/*/file > seen; git -C copy log --format=%s > log`;
  await lab.run(`commands: ${JSON.stringify([look])}`, "--name", "next");
  expect([lab.read("seen"), lab.read("log")]).toEqual(["", "first\n"]);
});

test("nor does it give one to a swarm that starts while the clone is still working", async ({ lab }) => {
  repository(lab, { a: "a" });
  const elsewhere = lab.write("elsewhere/file", "private").replace(/\/file$/, "");
  const plant = `git init -q listed && echo ${elsewhere} > listed/.git/objects/info/alternates && echo yes > planted`;
  const first = lab.run(`commands: ${JSON.stringify([`${plant}; until [ -e done ]; do sleep 0.1; done`])}`);
  await until(() => lab.read("planted"));
  const look = `cat ${elsewhere}/file > seen; git log --format=%s > log; touch done`;
  await lab.run(`commands: ${JSON.stringify([look])}`, "--name", "next");
  expect((await first).code).toBe(0);
  expect([lab.read("seen"), lab.read("log")]).toEqual(["", "first\n"]);
});

test("nor to the copies of a swarm that is started in that repository", async ({ lab }) => {
  repository(lab, { a: "a" });
  const elsewhere = lab.write("elsewhere/file", "private").replace(/\/file$/, "");
  const make = "git init -q made && git -C made -c user.name=a -c user.email=a@a.test commit -q --allow-empty -m a";
  const plant = `${make} && echo ${elsewhere} > made/.git/objects/info/alternates && echo yes > planted`;
  const first = lab.run(`commands: ${JSON.stringify([`${plant}; until [ -e done ]; do sleep 0.1; done`])}`);
  await until(() => lab.read("planted"));
  const look = `cat ${elsewhere}/file /run/roslin-git/*/file > seen; echo looked >> seen`;
  const goal = `workspace: {path: workspace/made, mode: isolated}\ncommands: ${JSON.stringify([look])}`;
  const next = await lab.run(goal, "--name", "next");
  lab.write("workspace/done", "");
  expect([(await first).code, next.code, lab.read("made/seen")]).toEqual([0, 0, "looked\n"]);
});
