import { call, finish, shell, test, using } from "@roslin/testkit";
import { expect } from "vitest";
import { repository } from "./repository.ts";

test("a model is told the date, the branch and the user's uncommitted work, and a small one is not", async ({
  lab,
}) => {
  const sh = repository(lab, { "a.txt": "a", "b.txt": "b" });
  sh("git switch -qc topic && echo more >> a.txt && touch 'new file'");
  const model = await lab.model(() => finish());
  await lab.run("goal: g");
  await lab.run(using("context: 8k"), "--name", "small");
  const [full, short] = model.turns.map(({ system }) => system);
  expect(full).toMatch(
    /Today is \d{4}-\d\d-\d\d.*on the branch topic\.\n.*uncommitted work in: a.txt, new file\. Preserve/,
  );
  expect(short).not.toMatch(/Today|topic|uncommitted|delegate/);
});

test("a branch's clones have no uncommitted work to keep, and a superior is told what a merge brought", async ({
  lab,
}) => {
  repository(lab, { "a.txt": "a" })("echo more >> a.txt");
  const model = await lab.model({
    lead: [call("clone", { name: "kid", goal: "g" }), call("wait"), finish()],
    kid: [shell("echo k > k.txt"), finish()],
  });
  expect((await lab.run("goal: g", "--branch", "work")).code).toBe(0);
  expect(model.turns[0].system).not.toContain("uncommitted work");
  expect(model.turnsOf("lead")[2].news).toMatch(
    /kid succeeded.*now in your files, as uncommitted changes to: k.txt\./s,
  );
});
