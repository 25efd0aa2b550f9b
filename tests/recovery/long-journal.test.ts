import { existsSync } from "node:fs";
import { call, finish, shell, test, until } from "@roslin/testkit";
import { expect } from "vitest";

test("a clone with a long journal wakes with all of its conversation, and `rm` deletes the cache", async ({ lab }) => {
  const steps = Array.from({ length: 60 }, (_, at) => shell(`echo said-${at}`));
  const model = await lab.model({ lead: [...steps, call("wait", { seconds: 3600 }), finish()] });
  const run = lab.launch("goal: g");
  await until(() => lab.said("lead", "parked").length > 0);
  const { key } = await (await lab.client()).call("find", { swarm: "test" });
  const cache = lab.home("sandboxes", key, ".journals", "test", "lead.json");
  await until(() => existsSync(cache));

  await lab.roslin("tell", "test", "Go on");
  expect((await run.outcome).code).toBe(0);
  const [before, after] = model.turns.slice(-2).map(({ body }) => body.messages);
  expect([model.turns.length, after.slice(0, before.length)]).toEqual([62, before]);

  await lab.roslin("rm", "test");
  expect(existsSync(cache)).toBe(false);
});
