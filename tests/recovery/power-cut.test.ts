// @module-tag own-stack

import { chmodSync, cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { call, finish, needsCurrentNats, needsSandbox, shell, signalProcess, test, until } from "@roslin/testkit";
import { expect, onTestFinished } from "vitest";
import { repository } from "../repositories/repository.ts";

/** Copies the broker's store. Returns a function that kills every process and restores that copy, as a power cut may. */
function copyStore(lab) {
  const [store, copy] = [lab.home("broker/jetstream"), lab.path("store")];
  const [{ pid }] = lab.processes("nats-server");
  signalProcess(pid, "SIGSTOP");
  cpSync(store, copy, { recursive: true });
  signalProcess(pid, "SIGCONT");
  return async () => {
    await lab.killAll();
    rmSync(store, { recursive: true });
    cpSync(copy, store, { recursive: true });
  };
}

test.for(["shared", "isolated"])(
  "%s workspace: a model is told what ran in the turns that a power cut took",
  async (mode, { lab }) => {
    let cut = null;
    let isAfter = false;
    const before = [
      () => {
        cut = copyStore(lab);
        return shell("echo paid >> n; echo receipt");
      },
      () => call("write", { path: "w", content: "x" }),
      () => new Promise(() => {}),
    ];
    const after = [shell("echo other >> n"), shell("echo more >> n"), finish()];
    const model = await lab.model(({ step }) => (isAfter ? after[step - 1] : before[step - 1]()));
    lab.launch(`goal: g\nworkspace: {mode: ${mode}}`);
    await until(() => model.turns.length === 3);
    await cut();
    isAfter = true;
    expect((await lab.json("resume", "test")).code).toBe(0);
    expect(model.turns[3].news).toMatch(
      /already ran.*\$ echo paid >> n; echo receipt\nreceipt\n\[exit code 0\]\n\$ write w\n\[The file was saved/s,
    );
    expect([lab.read("n"), lab.read("w")]).toEqual(["paid\nother\nmore\n", "x"]);
  },
);

test("a copy that a power cut has damaged is made again from its last checkpoint", async ({ lab }) => {
  const isFirst = () => model.turns.length === 2;
  const model = await lab.model({
    lead: [shell("echo kept > n"), () => (isFirst() ? new Promise(() => {}) : finish())],
  });
  lab.launch("goal: g\nworkspace: {mode: isolated}");
  await until(isFirst);
  await copyStore(lab)();
  const own = (path) => lab.home("sandboxes", readdirSync(lab.home("sandboxes"))[0], "lead", path);
  writeFileSync(own("copy/n"), "");
  writeFileSync(own("copy.json"), readFileSync(own("copy.json"), "utf8").replace('"boot":"', "$&before "));
  expect([(await lab.json("resume", "test")).code, lab.read("n")]).toEqual([0, "kept\n"]);
});

test("a paused copy outlasts a restart of the machine, with its ignored files and its commits", async ({
  lab,
  skip,
}) => {
  needsSandbox(skip, "bwrap");
  repository(lab, { ".gitignore": "built\n" });
  await lab.model({
    lead: [
      shell("echo a > built; echo b > n"),
      shell("git add n && git commit -qm mine"),
      shell("{ cat built; git show HEAD:n; git log -1 --format=%s; } > seen"),
      finish(),
    ],
  });
  expect((await lab.run("goal: g\nworkspace: {mode: isolated}\nlimits: {steps: 2}")).code).toBe(3);
  const [key] = readdirSync(lab.home("sandboxes"));
  const state = lab.home("sandboxes", key, "lead/copy.json");
  writeFileSync(state, readFileSync(state, "utf8").replace('"boot":"', "$&before "));
  writeFileSync(lab.home("snapshots", key, "boot"), "before");
  await lab.json("resume", "test", "--limit", "steps=9");
  expect(lab.read("seen")).toBe("a\nb\nmine\n");
});

test.for(["shared", "isolated"])(
  "the user's folder is flushed once it has the work of a swarm that is %s",
  async (mode, { lab }) => {
    const sync = lab.write("bin/sync", `#!/bin/sh\ncat "$2/n" >> ${lab.path("flushed")} || true`);
    chmodSync(sync, 0o755);
    lab.env.PATH = `${dirname(sync)}:${lab.env.PATH}`;
    // The lab's own folder may be in memory, where there is nothing to flush.
    const folder = mkdtempSync("/var/tmp/roslin-flush-");
    onTestFinished(() => rmSync(folder, { recursive: true }));
    expect((await lab.run(`commands: [echo kept > n]\nworkspace: {mode: ${mode}}`, "--workspace", folder)).code).toBe(
      0,
    );
    expect(readFileSync(lab.path("flushed"), "utf8")).toContain("kept");
  },
);

test("a goal file's commands are not run again after a power cut, and the one that was cut is named", {
  tags: "core",
}, async ({ lab }) => {
  const wait = "touch up; until [ -e go ]; do sleep 0.05; done";
  lab.write("workspace/n", "");
  lab.launch(`commands:\n- ${wait}\n- echo 1 >> n\n- echo 1 >> n\n- echo 2 >> n; [ -e after ] || ${lab.sleep}`);
  await until(() => lab.said("lead", "command").length === 1);
  const cut = copyStore(lab);
  lab.write("workspace/go", "");
  await until(() => lab.sleepers() === 1);
  await cut();
  lab.write("workspace/after", "");
  const { code, view } = await lab.json("resume", "test");
  expect([code, view.reason, lab.read("n")]).toEqual([
    3,
    expect.stringMatching(/`echo 2.*was interrupted/),
    "1\n1\n2\n",
  ]);
});

test("a current server flushes every record, with no setting", async ({ lab, skip }) => {
  const program = await needsCurrentNats(skip);
  lab.env.PATH = `${lab.env.PATH}:${dirname(program)}`;
  await lab.client();
  expect(lab.processes("nats-server")[0].command).toContain(program);
  expect(readFileSync(lab.home("broker/nats.conf"), "utf8")).toContain("sync_interval: always");
  expect((await lab.run("commands: [true]")).code).toBe(0);
  const { streams } = await (await lab.nats()).jetstreamManager();
  for (const name of ["LEDGER", "JOURNAL", "MAIL", "MEMORY"])
    expect((await streams.info(`ROSLIN_${name}`)).config.persist_mode).not.toBe("async");
});
