import { existsSync, mkdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { call, finish, KEY, shell, test, together, until } from "@roslin/testkit";
import { expect } from "vitest";

const COUNTER = `import { defineTool } from "roslin";
export default defineTool({ name: "count", description: "d", state: { n: 0 }, run: (_, { state }) => "n=" + ++state.n });`;

/** Another home, with the same model. */
function elsewhere(lab, env = {}) {
  const { ROSLIN_MODEL, OPENAI_BASE_URL, OPENAI_API_KEY } = lab.env;
  return lab.machine({ ROSLIN_MODEL, OPENAI_BASE_URL, OPENAI_API_KEY, ...env });
}

test("a swarm that is paused in mid-command goes on in another home, with nothing lost, repeated or leaked", {
  tags: "own-stack",
}, async ({ lab }) => {
  const model = await lab.model({
    lead: [
      together(
        call("count"),
        call("remember", { text: "The door code is blue" }),
        call("clone", { name: "kid", goal: "help" }),
      ),
      call("wait"),
      shell(`echo "$DB $PIN"; printf '\\377\\0' > bin; chmod +x bin; ln -s bin link; echo once >> n; ${lab.sleep}`),
      together(
        call("count"),
        call("recall", { query: "door code" }),
        shell('echo "$DB $PIN_TOKEN $(cat ~/ready)" > after'),
      ),
      finish("moved"),
    ],
    kid: [finish("helped")],
  });
  lab.write("counter.ts", COUNTER);
  lab.write("workspace/keys.txt", `key=${KEY}`);
  lab.env.DB_URL = "postgres://u:hunter2-hunter2@db";
  const run = lab.launch(
    'vars: {DB: "${{ env.DB_URL }}", PIN_TOKEN: "4711x"}\ntools: [./counter.ts]\nsetup: echo set > ~/ready\ngoal: g',
  );
  await until(() => lab.read("n"));
  expect((await lab.roslin("export", "test")).stderr).toContain("First: roslin pause test");
  run.kill("SIGINT");
  await run.ended;
  // Before the pause, an instruction would turn the command into a job and let the clone take its next step.
  await lab.roslin("tell", "test", `my key is ${KEY}`);

  const { stdout: text, stderr } = await lab.roslin("export", "test", "--workspace");
  expect(stderr).toContain("may hold secrets: keys.txt");
  for (const secret of [KEY, "hunter2", "4711x"]) expect(text).not.toContain(secret);

  const other = elsewhere(lab);
  const refusals = {
    "not whole": text.slice(0, text.length / 2),
    "newer Roslin": text.replace('"format":2', '"format":3'),
    damaged: text.replace("helped", "HELPED"),
    "needs DB_URL, PIN_TOKEN": text,
  };
  await other.client();
  for (const [why, content] of Object.entries(refusals))
    expect(await other.roslin("import", other.write("bad.json", content))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(why),
    });
  expect(await (await other.client()).list()).toEqual([]);
  expect(existsSync(other.path("workspace"))).toBe(false);

  Object.assign(other.env, { DB_URL: "postgres://elsewhere", PIN_TOKEN: "9" });
  const resaved = `\ufeff${JSON.stringify(JSON.parse(text), null, 2).replaceAll("\n", "\r\n")}`;
  mkdirSync(other.path("elsewhere"));
  symlinkSync("elsewhere", other.path("workspace"));
  const { view, clone } = await other.json("run", other.write("saved.json", resaved));
  expect(view).toMatchObject({ swarm: "test", status: "succeeded", tokens: { input: 600 } });
  expect(clone("kid").result).toBe("helped");
  expect([other.read("n"), other.read("after")]).toEqual(["once\n", "postgres://elsewhere 9 set\n"]);
  expect(readFileSync(other.path("workspace", readlinkSync(other.path("workspace", "link"))))).toEqual(
    Buffer.of(255, 0),
  );
  expect(statSync(other.path("workspace", "bin")).mode & 0o100).toBeTruthy();
  expect(model.turnsOf("lead").at(-2).news).toContain("my key is [redacted]");
  expect(model.turnsOf("lead").at(-1).news).toMatch(/n=2.*door code is blue/s);
  expect((await other.roslin("logs", "test/kid")).stdout).toContain("succeeded");
});

test("one clone travels alone, and without its state it starts again", async ({ lab }) => {
  const model = await lab.model({
    a: [call("clone", { name: "kid", goal: "g" }), call("wait"), finish("alone")],
    kid: [call("ask", { to: "user", text: "Which?" })],
    b: [finish()],
  });
  expect((await lab.run("clones: {a: first, b: second}")).code).toBe(3);
  await lab.roslin("export", "test/a", "--out", "a.json");
  const { view } = await lab.json("run", "a.json", "--name", "solo");
  expect(view.clones).toMatchObject([{ name: "a", status: "succeeded", result: "alone", steps: 3 }]);
  expect(model.turns.at(-1).news).toContain("left behind");
  expect(await lab.roslin("distill", "solo")).toMatchObject({ code: 0, stderr: expect.stringContaining("kid") });

  const { stdout } = await lab.roslin("export", "test/b", "--config-only");
  expect(JSON.parse(stdout)).toMatchObject({ journals: {}, memory: {}, logs: [] });
  expect((await lab.json("import", lab.write("b.json", stdout), "--name", "fresh")).view).toMatchObject({
    status: "paused",
    tokens: { input: 0 },
  });
  expect((await lab.json("resume", "fresh")).view.clones).toMatchObject([{ name: "b", status: "succeeded", steps: 1 }]);
  expect((await lab.roslin("import", "b.json", "--name", "fresh")).stderr).toContain("is in use");
});

test("isolated work that is not merged yet travels with the files, to a cluster too", { tags: "slow" }, async ({
  lab,
}) => {
  await lab.model({
    a: [shell("echo a > a"), finish()],
    b: [shell("echo b > b"), shell("cat a b given > both"), finish()],
  });
  lab.write("workspace/given", "given\n");
  await lab.run("workspace: {mode: isolated}\nclones: {a: g, b: {goal: g, after: a, limits: {steps: 1}}}");
  expect((await lab.roslin("export", "test", "--out", "bare.json")).stderr).toContain("has not been merged");
  await lab.roslin("export", "test", "--workspace", "--out", "whole.json");

  const hub = elsewhere(lab);
  const user = lab.machine({
    ROSLIN_NATS_URL: JSON.parse((await hub.serve("up", "--slots", "4", "--json")).output.stdout).url,
  });
  await user.roslin("import", lab.path("whole.json"));
  expect(await user.json("resume", "test/b", "--limit", "steps=5")).toMatchObject({ code: 0 });
  expect(user.read("both")).toBe("a\nb\ngiven\n");

  await lab.roslin("import", "bare.json", "--name", "bare");
  await lab.json("resume", "bare/b", "--limit", "steps=5");
  expect(lab.read("both")).toBe("a\ngiven\n");
});
