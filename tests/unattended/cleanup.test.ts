import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, watch } from "node:fs";
import { finish, shell, test, until, using } from "@roslin/testkit";
import { expect, vi } from "vitest";

const list = async (lab) => JSON.parse((await lab.roslin("ps", "--json")).stdout).swarms;

test("prune removes what has ended, keeps results that were not pulled, and ps shows cost and disk", async ({
  lab,
}) => {
  await lab.model({ lead: [shell("head -c 3000000 /dev/urandom > big"), finish()] });
  await lab.run(
    using("price: {input: 1000, output: 0}", "goal: g\nworkspace: {mode: isolated}"),
    "--name",
    "unpulled",
    "--detach",
  );
  await lab.reaches("succeeded", "unpulled");
  await lab.run("commands: [echo hi]", "--name", "old");
  await lab.run("goal: g\nlimits: {tokens: 1}", "--name", "paused");
  const disk = Object.fromEntries((await list(lab)).map(({ swarm, disk }) => [swarm, disk]));
  expect([disk.unpulled > 3e6, disk.old > 1e3, disk.old < 1e6]).toEqual([true, true, true]);
  expect((await lab.roslin("ps")).stdout).toMatch(/unpulled +succeeded .* \$0.20 +[\d.]+ MB/);

  const prune = async (...flags) => JSON.parse((await lab.roslin("prune", "--json", "--older-than", ...flags)).stdout);
  const kept = [{ swarm: "unpulled", reason: "its results have not been pulled" }];
  expect(await prune("1h")).toEqual({ removed: [], kept: [] });
  expect(await prune("0s", "--dry-run")).toEqual({ removed: ["old"], kept });
  expect(await prune("0s")).toEqual({ removed: ["old"], kept });
  expect(existsSync(lab.home("logs", "old"))).toBe(false);
  await lab.roslin("pull", "unpulled");
  expect(await prune("0s")).toEqual({ removed: ["unpulled"], kept: [] });
  expect((await list(lab)).map(({ swarm }) => swarm)).toEqual(["paused"]);
});

test("rm waits for the host of a detached swarm that has just ended, so nothing is written afterwards", {
  tags: "own-stack",
}, async ({ lab }) => {
  await lab.run("commands: [echo hi > hi]\nworkspace: {mode: isolated}", "--detach");
  await lab.reaches("succeeded");
  await lab.roslin("rm", "test", "--force");
  expect(["hosts", "snapshots"].flatMap((folder) => readdirSync(lab.home(folder)))).toEqual([]);
  expect(existsSync(lab.home("reports", "test.html"))).toBe(false);
});

test("what a killed upload has left is swept by the next command, but not while it lives", {
  tags: "own-stack",
}, async ({ lab }) => {
  const { bus } = await lab.client();
  const nats = await lab.nats();
  const streams = (await nats.jetstreamManager()).streams;
  const storedBytes = async () => (await streams.info("OBJ_roslin_blobs")).state.bytes;
  for (let at = 0; at < 4; at++) lab.write(`workspace/${at}`, randomBytes(6_000_000));
  const chunks = nats.subscribe("$O.roslin_blobs.C.>", { max: 20 });
  const run = lab.launch("commands: [echo hi]\nworkspace: {mode: isolated}");
  for await (const _ of chunks);
  run.kill("SIGSTOP");
  // This folder is of a swarm in some other broker.
  const foreign = lab.home("snapshots", "0".repeat(20));
  mkdirSync(foreign);
  await lab.roslin("prune", "--older-than", "1d");
  expect([(await storedBytes()) > 4e6, await bus.swarmKeys()]).toEqual([true, []]);

  run.kill("SIGKILL");
  await run.ended;
  await lab.roslin("ps");
  expect([await storedBytes(), readdirSync(lab.home("snapshots")), readdirSync(lab.home("grants"))]).toEqual([
    0,
    ["0".repeat(20)],
    [],
  ]);
});

test("uploads that another machine abandoned a day ago are swept, and nothing that is in use", async ({ lab }) => {
  await lab.run("commands: [echo hi]");
  const session = await lab.client();
  const { blobs } = session.bus;
  const [abandoned, recent, { key }] = ["a".repeat(20), "b".repeat(20), await session.call("find", { swarm: "test" })];
  await blobs.put(recent, "x", Buffer.from("x"));
  vi.setSystemTime(Date.now() - 2 * 86_400_000);
  try {
    for (const owner of [abandoned, key, "done-x", "transit"]) await blobs.put(owner, "x", Buffer.from("x"));
  } finally {
    vi.useRealTimers();
  }
  await lab.roslin("prune", "--older-than", "1d");
  const isKept = async (owner) => (await blobs.names(owner)).includes("x");
  expect(await Promise.all([abandoned, "transit", recent, key, "done-x"].map(isKept))).toEqual([
    false,
    false,
    true,
    true,
    true,
  ]);
});

test("what a killed export and a killed import have left is swept, and the import then works", {
  tags: "own-stack",
}, async ({ lab }) => {
  for (let at = 0; at < 1500; at++) lab.write(`workspace/${at}`, String(at));
  await lab.run("commands: [echo hi]\nworkspace: {mode: isolated}");
  await lab.client();
  mkdirSync(lab.path("new"));
  const [store] = readdirSync(lab.home("snapshots"));
  const commands = [
    [["export", "test", "--workspace", "--out", "saved.json"], lab.home("snapshots", store), /^export-/],
    [["import", "saved.json", "--workspace", "new"], lab.path("new"), /^\.importing-/],
  ];
  for (const [args, folder, draft] of commands) {
    const drafts = () => readdirSync(folder).filter((name) => draft.test(name));
    const command = lab.start(args);
    const watcher = watch(folder, (_, name) => draft.test(name) && command.kill("SIGKILL"));
    const { code } = await command.ended;
    watcher.close();
    // On a busy machine the command may finish before it is killed, and then it has left nothing.
    if (code === null) await lab.roslin("ps");
    expect(drafts()).toEqual([]);
    expect((await lab.roslin(...args)).code).toBe(0);
  }
});

test("removed blobs free their space on disk, although small ones between them stay", { tags: "own-stack" }, async ({
  lab,
}) => {
  const { blobs } = (await lab.client()).bus;
  for (let at = 0; at < 50; at++) {
    await blobs.put("gone", String(at), Buffer.alloc(1_000_000));
    await blobs.put("kept", String(at), Buffer.from("x"));
  }
  await blobs.removeAll("gone");
  const megabytes = () => Number.parseInt(execFileSync("du", ["-sm", lab.home("broker")], { encoding: "utf8" }), 10);
  await until(() => megabytes() < 25);
  expect(await blobs.names("kept")).toHaveLength(50);
});
