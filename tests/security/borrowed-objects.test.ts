import { test } from "@roslin/testkit";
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
