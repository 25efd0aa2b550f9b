// @module-tag own-stack

import { setTimeout } from "node:timers/promises";
import { call, finish, gate, signalProcess, test, until } from "@roslin/testkit";
import { expect } from "vitest";

/** Far more than the work takes, and less than the freeze. */
const LIMIT_S = 25;

const TOOL = `
import { existsSync, writeFileSync } from "node:fs";
import { defineTool, z } from "roslin";
export default defineTool({
  name: "hold",
  description: "Waits.",
  input: z.object({}),
  async run(_, { workspace }) {
    writeFileSync(workspace + "/tool", "x");
    while (!existsSync(workspace + "/go")) await new Promise((resolve) => setTimeout(resolve, 100));
    return "released";
  },
});`;

test("time for which everything is frozen counts against no limit, and all goes on afterwards", async ({ lab }) => {
  const hold = (name) => `echo x >> ${name}; until test -e go; do sleep 0.2; done`;
  lab.write("hold.mjs", TOOL);
  const thawed = gate();
  const model = await lab.model({
    caller: [call("hold"), finish()],
    asker: [() => thawed.opened.then(() => finish())],
  });
  const limits = ["time", "check_time", "command_time", "tool_time"].map((name) => `${name}: ${LIMIT_S}s`);
  const run = lab.launch(`
limits: {${limits.join(", ")}}
models: {m: {id: scripted, timeout: ${LIMIT_S}s}}
clones:
  asker: {goal: g, model: m}
  planner: {commands: ["${hold("command")}"]}
  checker: {commands: [touch ready], check: "test -e ready && { ${hold("check")}; }"}
  caller: {goal: g, tools: [./hold.mjs]}`);
  const begun = () => ["command", "check", "tool"].map((name) => lab.read(name));
  await until(() => begun().every(Boolean) && model.turnsOf("asker").length > 0);

  const frozen = new Set<number>();
  // A process may fork between being listed and being stopped.
  await until(
    () =>
      lab.processes().filter(({ pid }) => !frozen.has(pid) && frozen.add(pid) && signalProcess(pid, "SIGSTOP"))
        .length === 0,
  );
  await setTimeout(LIMIT_S * 1000 + 1000);
  for (const pid of frozen) signalProcess(pid, "SIGCONT");
  await lab.roslin("ps");
  lab.write("workspace/go", "");
  thawed.open();

  const { code, stderr } = await run.outcome;
  expect([code, begun()], stderr).toEqual([0, ["x\n", "x\n", "x"]]);
  expect(model.turnsOf("caller").map(({ news }) => news.includes("released"))).toEqual([false, true]);
  expect(model.turnsOf("asker")).toHaveLength(1);
});
