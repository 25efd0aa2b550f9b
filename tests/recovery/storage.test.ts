// @module-tag own-stack

import { readdirSync, rmSync } from "node:fs";
import { call, finish, needsProgram, shell, signalProcess, test } from "@roslin/testkit";
import { expect } from "vitest";

test("a full disk gets a clear error, and when there is room again the swarm goes on with nothing lost", async ({
  lab,
  skip,
}) => {
  const home = await lab.smallDisk("home", "24m", (...need) => needsProgram(skip, ...need));

  const fill = shell(`echo 2 >> n; cat /dev/zero > ~/fill; ${lab.sleep}`);
  const model = await lab.model({ lead: [shell("echo 1 >> n; echo stored"), fill, finish()] });
  const { code, view } = await lab.run("goal: g");
  expect([code, view.error]).toMatchObject([
    2,
    { code: "disk_full", message: expect.stringContaining("Free some space") },
  ]);
  expect((await lab.roslin("ps")).stderr).toContain("is full");

  const sandboxes = `${home}/sandboxes`;
  rmSync(`${sandboxes}/${readdirSync(sandboxes)[0]}/lead/home/fill`);
  expect((await lab.json("resume", "test")).code).toBe(0);
  expect([lab.read("n"), model.turns.map(({ step }) => step)]).toEqual(["1\n2\n", [1, 2, 3]]);
  expect(model.turns[2].heard.join()).toContain("stored");
});

test("a damaged or missing record is named, and harms no other clone or swarm", async ({ lab }) => {
  await lab.model(({ step }) => (step <= 2 ? call("wait") : finish()));
  const client = await lab.client();
  const names = ["garbled", "gapped", "journal"];
  await Promise.all(names.map((name) => lab.run("clones: {a: g, b: g}", "--name", name)));
  const [garbled, gapped, journal] = await Promise.all(
    names.map(async (swarm) => (await client.call("find", { swarm })).key),
  );
  const nats = await lab.nats();
  const { streams } = await nats.jetstreamManager();
  await nats.jetstream().publish(`roslin.private.ledger.${garbled}`, Buffer.from([0xc1, 0xff]));
  await nats.jetstream().publish(`roslin.private.journal.${journal}.a`, "rubbish");
  const second = {
    seq:
      (await streams.getMessage("ROSLIN_LEDGER", { seq: 1, next_by_subj: `roslin.private.ledger.${gapped}` })).seq + 1,
  };
  await streams.deleteMessage(
    "ROSLIN_LEDGER",
    (await streams.getMessage("ROSLIN_LEDGER", { ...second, next_by_subj: `roslin.private.ledger.${gapped}` })).seq,
  );
  signalProcess(lab.processes("supervisor.js")[0].pid, "SIGKILL");

  const { error } = (await lab.json("resume", "garbled")).view;
  expect(error).toMatchObject({
    code: "corrupt",
    message: expect.stringMatching(/ledger is damaged at message \d+ of ROSLIN_LEDGER/),
  });
  expect((await lab.roslin("ps", "gapped")).stderr).toContain("It is record 3, where 2 should be");
  expect((await lab.roslin("logs", "garbled")).stdout).toContain("waiting for news");

  await lab.roslin("tell", "journal", "Go on");
  const { clone } = await lab.json("wait", "journal");
  expect([clone("a").reason, clone("b").status]).toEqual([expect.stringContaining("journal is damaged"), "succeeded"]);

  await streams.deleteMessage("ROSLIN_LEDGER", Number(/message (\d+)/.exec(error.message)[1]));
  // Until it is restarted, nats-server 2.9 takes a deleted message to be the last of its subject.
  signalProcess(lab.processes("nats-server")[0].pid, "SIGKILL");
  await lab.roslin("tell", "garbled", "Go on");
  await lab.reaches("succeeded", "garbled");
  await lab.roslin("rm", "gapped");
  expect((await client.list()).map(({ swarm }) => swarm).sort()).toEqual(["garbled", "journal"]);
});
