// @module-tag slow

import { call, needsAgents, needsSandbox, test, using } from "@roslin/testkit";
import { expect } from "vitest";

// By themselves these programs reach for the network, so they only ever run in a sandbox that has none.
const GOAL = "goal: Fix the greeting\ncheck: grep -qx hello greeting\nsandbox: {network: false}";

async function prepare(lab, skip, steps) {
  needsSandbox(skip, "bwrap");
  lab.env.PATH = `${needsAgents(skip)}:${lab.env.PATH}`;
  lab.write("workspace/greeting", "helo\n");
  return lab.model(() => steps.shift());
}

test("Codex is stopped by a budget, and then edits a file, passes its check and finishes through MCP", async ({
  lab,
  skip,
}) => {
  const usage = { input: 30_000, output: 100 };
  const patch = "*** Begin Patch\n*** Update File: greeting\n@@\n-helo\n+hello\n*** End Patch";
  const model = await prepare(lab, skip, [
    { usage, ...call("exec_command", { cmd: "cat greeting" }) },
    { usage, ...call("exec_command", { cmd: `apply_patch <<'END'\n${patch}\nEND` }) },
    { usage, ...call("mcp__roslin.finish", { result: "Fixed" }) },
  ]);
  const first = await lab.run(
    using("price: {input: 10, output: 10}, max_output: 2000", `${GOAL}\nagent: codex\nlimits: {usd: 0.5}`),
  );
  expect(first).toMatchObject({ code: 3, view: { reason: expect.stringContaining("limit of $0.5") } });
  expect([first.view.usd, model.turns.length, lab.read("greeting")]).toEqual([expect.closeTo(0.301), 1, "helo\n"]);

  const { code, clone } = await lab.json("resume", "test", "--limit", "usd=5");
  expect([code, lab.read("greeting")]).toEqual([0, "hello\n"]);
  expect(clone("lead")).toMatchObject({ checked: true, result: "Fixed", steps: 3, usd: expect.closeTo(0.903) });
  expect(lab.said("lead", "command")).toEqual([]);
  expect(lab.said("lead", "tool")).toEqual(["read greeting", "edit greeting"]);
  expect(lab.said("lead")).toContain("its agent goes on from its own saved state");
  expect(model.turns[1].body).toMatchObject({ model: "scripted", max_output_tokens: 2000, store: false });
});

test("Qwen Code is killed, goes on from its own state, and edits a file when its check has failed", async ({
  lab,
  skip,
}) => {
  const file_path = lab.path("workspace", "greeting");
  const model = await prepare(lab, skip, [
    call("run_shell_command", { command: "echo once | tee -a ran", is_background: false }),
    call("run_shell_command", { command: "kill -9 $PPID", is_background: false }),
    { text: "It looks fine." },
    call("read_file", { file_path }),
    call("edit", { file_path, old_string: "helo", new_string: "hello" }),
    { text: "Fixed" },
  ]);
  const { code, clone } = await lab.run(`${GOAL}\nagent: qwen`);
  expect([code, lab.read("greeting"), lab.read("ran")]).toEqual([0, "hello\n", "once\n"]);
  expect(clone("lead")).toMatchObject({ checked: true, result: "Fixed", steps: 6 });
  expect(lab.said("lead", "crashed")).toEqual([expect.stringContaining("killed by SIGKILL")]);
  expect(lab.said("lead")).toContain("its agent goes on from its own saved state");
  // Only its own state has the first command as a call and its result.
  expect(model.turns[2].body.messages.find(({ role }) => role === "tool")).toMatchObject({
    content: [{ text: expect.stringContaining("once") }],
  });
  expect(model.turns[3].news).toContain("the check failed");
  expect(model.turns[0].tools).toContain("mcp__roslin__clone");
});
