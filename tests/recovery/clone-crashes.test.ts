import { finish, shell, signalProcess, test, until } from "@roslin/testkit";
import { expect } from "vitest";

test("a clone killed during a command is restarted, and gets that command's real result", async ({ lab }) => {
  const model = await lab.model({
    lead: [shell("echo x >> n; until [ -e go ]; do sleep 0.05; done; echo released"), ({ news }) => finish(news)],
  });
  const run = lab.launch("goal: g");
  await until(() => lab.read("n"));
  signalProcess(await lab.pidOf("lead"), "SIGKILL");
  await lab.pidOf("lead", 2);
  lab.write("workspace/go", "");
  expect((await run.outcome).clone("lead")).toMatchObject({ status: "succeeded", result: "released\n[exit code 0]" });
  expect([lab.read("n"), model.turns.length]).toEqual(["x\n", 2]);
  expect(lab.log("lead.error").map(({ msg }) => msg)).toEqual(["its process was killed by SIGKILL"]);
});

test("a clone that keeps crashing is given up on", async ({ lab }) => {
  await lab.model(() => {
    signalProcess(lab.log("lead").findLast(({ type }) => type === "started").pid, "SIGKILL");
    return new Promise(() => {});
  });
  const { code, clone, view } = await lab.run("goal: g");
  expect(code).toBe(1);
  expect(clone("lead").reason).toBe("its process crashed 6 times; the last time it was killed by SIGKILL");
  expect(view.estimated).toBe(true);
  expect(lab.log("lead").at(-1)).toMatchObject({ type: "outcome", status: "failed" });
});
