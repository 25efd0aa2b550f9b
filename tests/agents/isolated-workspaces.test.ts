import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { call, finish, gate, ISOLATED, shell, test, together, until } from "@roslin/testkit";
import { expect } from "vitest";

const RESOLVE = shell("sed -i.old '/^[<=>]\\{7\\}/d' lock; rm lock.old");

test("a child starts from its superior's files and its own setup, and only a success is merged into them", async ({
  lab,
}) => {
  lab.write("workspace/.gitignore", "deps\n");
  lab.write("workspace/deps", "the user's");
  const spawn = (name) => call("clone", { name, goal: "g" });
  const model = await lab.model({
    lead: [
      together(shell("echo plan > plan"), spawn("good"), spawn("bad"), shell("echo later > later"), call("wait")),
      ({ heard }) => shell(`ls; cat ${/are in (\S+)\./.exec(heard.join())[1]}/attempt`),
      finish(),
    ],
    good: [shell("ls; cat deps; echo made > made; rm plan"), finish()],
    bad: [shell("echo half > attempt"), call("finish", { result: "no", failed: true })],
  });
  const { code, view } = await lab.run(`${ISOLATED}setup: [echo $CLONE >> deps]\ngoal: g`);
  expect(model.turnsOf("good")[1].news).toMatch(/^deps\s+plan\ngood\n/);
  expect(model.turnsOf("good")[0].system).toContain("a private copy");
  expect(model.turnsOf("lead")[2].news).toMatch(/^deps\s+later\s+made\nhalf\n/);
  expect([code, view.files, lab.read("deps")]).toEqual([0, ["later", "made"], "the user's"]);
  expect(
    existsSync(lab.home("sandboxes")) && execFileSync("find", [lab.home("sandboxes"), "-name", "copy"]).length,
  ).toBe(0);
});

test("marks that are left, or a check that then fails, send a conflict to the superior with both versions", {
  tags: "slow",
}, async ({ lab }) => {
  lab.write("workspace/lock", "start\n");
  const merged = () => until(() => lab.said("first", "merge").length > 0);
  const late = (name) => () => merged().then(() => together(shell(`echo ${name} > lock; touch ${name}`), finish()));
  const model = await lab.model({
    first: [() => until(() => model.turns.length === 3).then(() => together(shell("echo first > lock"), finish()))],
    lazy: [late("lazy"), finish(), finish()],
    wrong: [
      late("wrong"),
      ({ news }) => together(shell(`cp ${/are in (\S+)\. /.exec(news)[1]}/lock .`), finish()),
      finish(),
    ],
    lead: [
      ({ heard }) =>
        shell(`cat lock ${[...heard.join().matchAll(/are in (\S+)\./g)].map(([, path]) => `${path}/lock`).join(" ")}`),
      finish(),
    ],
  });
  const clones = "clones: {first: g, lazy: g, wrong: {goal: g, check: grep -q wrong lock}}";
  const { code, clone } = await lab.run(`${ISOLATED}limits: {attempts: 2}\n${clones}\ngoal: g`);
  expect(code).toBe(1);
  expect(model.turnsOf("lazy")[2].news).toContain("still conflict marks in lock");
  expect(clone("lazy").reason).toMatch(/unresolved.*changes to lock conflict.*roslin pull test\/lazy/);
  expect(clone("wrong").reason).toMatch(/^check: .*changes to lock conflict/);
  expect(model.turnsOf("lead")[1].news).toMatch(/^first\nlazy\nwrong\n/);
  expect([lab.read("lock"), existsSync(lab.path("workspace/lazy"))]).toEqual(["first\n", false]);
  expect((await lab.roslin("pull", "test/lazy")).stderr).toContain("this would undo them");
  await lab.roslin("pull", "test/lazy", "--to", "workspace/apart");
  expect(lab.read("apart/lock")).toBe("lazy\n");
});

test("results wait for a pull, which spares local edits, and a clone that is reopened sees what others have merged", async ({
  lab,
}) => {
  lab.write("workspace/notes", "old\n");
  const edited = gate();
  const model = await lab.model({
    a: [
      () => edited.opened.then(() => together(shell("echo theirs > notes"), finish())),
      shell("cat b notes > again"),
      finish(),
    ],
  });
  await lab.run(`${ISOLATED}clones: {a: g, b: {after: a, commands: [echo b > b]}}`, "--detach");
  lab.write("workspace/notes", "mine\n");
  edited.open();
  await lab.reaches("succeeded");
  await lab.roslin("tell", "test/a", "More");
  await until(() => model.turns.length === 3);
  const client = await lab.client();
  await client.stateWhen(
    (await client.call("find", { swarm: "test" })).key,
    ({ rested, clones }) => rested && clones.get("a").round === 2,
  );
  expect(await lab.roslin("rm", "test")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("have not been pulled"),
  });
  const refused = await lab.roslin("pull", "test", "--json");
  const [{ path, beside }] = JSON.parse(refused.stdout).kept;
  expect([refused.code, path, readFileSync(beside, "utf8"), lab.read("again")]).toEqual([1, "notes", "theirs\n", ""]);
  expect((await lab.roslin("pull", "test", "--keep-mine")).code).toBe(0);
  expect(["notes", "again"].map((file) => lab.read(file))).toEqual(["mine\n", "b\ntheirs\n"]);
  expect((await lab.roslin("pull", "test")).stdout).toContain("up to date");
  expect((await lab.roslin("rm", "test")).code).toBe(0);
  expect(await (await (await lab.nats()).jetstream().views.os("roslin_blobs")).status()).toMatchObject({ size: 0 });
});

test("a superior is told of a conflict with work that is merged for it, and a failed command's files are kept", {
  tags: "slow",
}, async ({ lab }) => {
  lab.write("workspace/lock", "start\n");
  const reopen = (text) => call("send", { to: "a", text });
  await lab.model({
    a: [finish(), together(shell("echo a > lock"), finish()), together(shell("touch again"), finish())],
    lead: [
      together(shell("echo lead > lock"), reopen("Edit it"), call("wait")),
      together(reopen("Once more"), call("wait")),
      together(RESOLVE, finish()),
    ],
  });
  const broken = "{model: none, optional: true, commands: ['echo partial > out; false']}";
  expect((await lab.run(`${ISOLATED}clones: {a: g, broken: ${broken}}\ngoal: g`)).view.files).toEqual([
    "again",
    "lock",
  ]);
  expect(lab.read("lock")).toBe("lead\na\n");
  await lab.roslin("pull", "test/broken", "--to", "workspace/apart");
  expect(lab.read("apart/out")).toBe("partial\n");
});

test("a file that is too large to save is the model's to fix, and a chat cannot be isolated", async ({ lab }) => {
  const huge = shell("dd if=/dev/null of=huge bs=1048576 seek=200 2>&-; echo kept > kept");
  const model = await lab.model({ lead: [huge, finish(), shell("echo huge > .gitignore"), finish()] });
  const { view } = await lab.run(`${ISOLATED}goal: g`);
  for (const step of [1, 2]) expect(model.turns[step].news).toContain("huge is over 100 MiB");
  expect([view.status, view.files]).toEqual(["succeeded", [".gitignore", "kept"]]);
  expect((await lab.roslin("chat", "--file", lab.write("chat.yaml", ISOLATED))).stderr).toContain("A chat has no end");
});
