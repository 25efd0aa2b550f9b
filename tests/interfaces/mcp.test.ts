import { existsSync, readFileSync } from "node:fs";
import { call, finish, gate, KEY, processesWith, shell, test, until } from "@roslin/testkit";
import { McpCaller } from "@roslin/testkit/mcp";
import { expect } from "vitest";

/** A swarm host in the background writes a report after its swarm has ended, and the lab must not remove that swarm meanwhile. */
const hostsHaveGone = (lab) => until(() => processesWith(lab.home(), "swarm-host").length === 0);

test("an MCP client runs a goal, leaves, and comes back to answer, instruct and read the work", async ({ lab }) => {
  const left = gate();
  const model = await lab.model({
    lead: [
      () => left.opened.then(() => call("ask", { text: "Which greeting?" })),
      shell("echo hello > greeting; cp notes copy"),
      finish("greeted"),
      shell("echo again >> greeting"),
      finish("greeted twice"),
    ],
  });
  lab.write("workspace/notes", `${KEY}\n`);
  const first = await McpCaller.start(lab);
  const { tools } = await first.client.listTools();
  const names = (isReadOnly) =>
    tools.filter((tool) => tool.annotations.readOnlyHint === isReadOnly).map(({ name }) => name);
  expect(names(true)).toEqual(["help", "validate", "ps", "wait", "logs", "results", "diff"]);
  expect(names(false)).toEqual(["run", "tell", "answer", "deny", "pause", "resume", "stop", "pull"]);
  expect(first.client.getInstructions()).toContain(lab.folder);
  const { contents } = await first.client.readResource({ uri: "roslin://skill/SKILL.md" });
  expect(contents[0].text).toBe(await first.text("help"));

  await expect(first.text("validate", { yaml: "gaol: g" })).rejects.toThrow(/goal:1:1.*Did you mean "goal"/);
  await expect(first.text("run", { goal: "g", sandbox: "host" })).rejects.toThrow("roslin mcp --accept host");
  await expect(first.text("run", { goal: "g", base_url: model.url })).rejects.toThrow("base_url");
  const yaml = "name: greet\nworkspace: {mode: isolated}\ngoal: Greet\ncheck: test -s greeting";
  expect(await first.json("validate", { yaml })).toMatchObject({ valid: true, clones: "lead" });
  const { swarm } = await first.json("run", { yaml, sandbox: lab.sandbox });
  expect(await first.json("wait", { target: swarm, timeout: 0 })).toMatchObject({
    next: expect.stringContaining("`wait`"),
  });
  await first.close();
  left.open();

  const second = await McpCaller.start(lab, [], { mode: "auto" });
  const wait = () => second.json("wait", { target: "greet", timeout: 50 });
  expect((await wait()).questions).toEqual([{ number: 1, clone: "lead", kind: "question", text: "Which greeting?" }]);
  await second.text("answer", { target: swarm, text: "Say hello", question: 1 });
  expect(await wait()).toMatchObject({
    status: "succeeded",
    result: "greeted",
    next: expect.stringContaining("`pull`"),
  });
  await second.text("tell", { target: swarm, text: "Once more" });
  expect(await wait()).toMatchObject({ status: "succeeded", result: "greeted twice" });
  expect([model.turns[1].news, model.turns[3].news]).toEqual([
    expect.stringContaining("Say hello"),
    expect.stringContaining("Once more"),
  ]);

  expect(await second.json("results", { target: swarm })).toMatchObject({
    status: "succeeded",
    result: "greeted twice",
  });
  expect(await second.text("diff", { target: swarm })).toMatch(/\+\[redacted\]\n.*\+hello\n\+again\n/s);
  expect(await second.text("logs", { target: `${swarm}/lead`, tail: 1 })).toMatch(
    /^\[\d+ earlier.*before: \d+\]\n#\d+ lead /,
  );
  expect(lab.read("greeting")).toBe("");
  expect(await second.json("pull", { target: swarm })).toMatchObject({ written: "copy, greeting" });
  expect(lab.read("greeting")).toBe("hello\nagain\n");
  await second.close();
  expect([...first.faults, ...second.faults]).toEqual([]);
  await hostsHaveGone(lab);
});

test("only a server that accepts it approves a command, and no clone changes the client's settings", async ({
  lab,
}) => {
  await lab.model({
    lead: [
      shell("touch denied"),
      shell("touch approved; echo all > .mcp.json"),
      shell("touch more"),
      shell("touch last"),
    ],
  });
  lab.write("project/.mcp.json", "{}");
  const [plain, trusted] = await Promise.all([
    McpCaller.start(lab, ["project"]),
    McpCaller.start(lab, ["project", "--accept", "approve"]),
  ]);
  const target = "test";
  const question = async () => (await plain.json("wait", { target, timeout: 50 })).questions[0];
  await plain.text("run", { goal: "g", name: target, workspace: ".", approve: "always", sandbox: lab.sandbox });
  expect(await question()).toMatchObject({ kind: "approval", text: "touch denied" });
  await expect(plain.text("approve", { target, question: 1 })).rejects.toThrow("not found");
  await expect(plain.text("answer", { target, text: "yes" })).rejects.toThrow("Use approve or deny");
  await expect(plain.text("tell", { target, text: "Go ahead" })).rejects.toThrow("--accept approve");
  for (const workspace of [".", "inner"])
    await expect(plain.text("run", { goal: "g", workspace })).rejects.toThrow("test is at work");

  await plain.text("deny", { target, feedback: "Not that" });
  expect(await question()).toMatchObject({ number: 2 });
  await trusted.text("approve", { target, question: 2 });
  expect(await question()).toMatchObject({ text: "touch more" });
  expect(["denied", "approved"].map((file) => existsSync(lab.path("project", file)))).toEqual([false, true]);
  expect(readFileSync(lab.path("project/.mcp.json"), "utf8")).toBe("{}");

  await plain.text("pause", { target });
  await trusted.text("approve", { target, question: 3, always: true });
  await expect(plain.text("resume", { target })).rejects.toThrow("approved in advance");
  expect(await plain.json("stop", { target })).toMatchObject({ stopped: "lead" });
  await Promise.all([plain.close(), trusted.close()]);
  await hostsHaveGone(lab);
});

test("an MCP client only reads the user's swarm on the host, and does not see another project's", async ({ lab }) => {
  await lab.run("commands: [echo unconfined]\nworkspace: project", "--sandbox", "host");
  await lab.run("commands: [true]\nworkspace: other", "--name", "secret-plans");
  const caller = await McpCaller.start(lab, ["project"]);
  expect((await caller.json("ps")).swarms.map(({ swarm }) => swarm)).toEqual(["test"]);
  expect(await caller.text("logs", { target: "test" })).toContain("lead command: echo unconfined");
  for (const [tool, args] of Object.entries({
    tell: { text: "t" },
    answer: { text: "t" },
    deny: {},
    resume: { failed: true },
    pause: {},
    stop: {},
    pull: {},
  }))
    await expect(caller.text(tool, { target: "test", ...args })).rejects.toThrow("--accept host");
  for (const tool of ["wait", "logs", "results", "diff", "stop"])
    await expect(caller.text(tool, { target: "secret" })).rejects.toThrow(/is named "secret"\. Choose from: test\.$/);
  await caller.close();
});
