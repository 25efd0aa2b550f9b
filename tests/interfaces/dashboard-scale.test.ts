// @module-tag slow

import { get } from "node:http";
import { call, until } from "@roslin/testkit";
import { expect } from "vitest";

import { sees, serve, test } from "./browser.ts";

test("of 1,000 clones and 100,000 lines only those in sight are on the page, and a viewer that stalls holds nothing up", async ({
  lab,
  page,
}) => {
  const { url } = await serve(lab);
  await lab.model({ first: [call("wait"), call("wait"), call("finish", { result: "no", failed: true })] });
  await lab.run("clones: {first: g, many: {count: 999, after: first, goal: g}}");
  const nats = await lab.nats();
  for (let number = 1; number <= 100_000; number++) {
    const line = { level: 30, time: Date.now(), swarm: "test", clone: "first", type: "notice", msg: `line ${number}.` };
    nats.publish("roslin.v1.logs.test.first", JSON.stringify(line));
    if (number % 2000 === 0) await nats.jetstream().publish("roslin.v1.logs.test.first", "", { timeout: 60_000 });
  }
  const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
  const stalled = get(new URL("/api/clone?swarm=test&clone=first", url), { headers }, (response) => response.pause());

  const elements = () => page.locator("*").count();
  await page.goto(`${url.href}#/swarms/test`);
  await page.locator(".rows").evaluate((list) => list.scrollTo(0, 1e6));
  await sees(page, "many-999");
  expect(await elements()).toBeLessThan(1000);
  const hasFocus = (name) => until(() => page.evaluate(`document.activeElement.href?.endsWith("/${name}")`));
  for (const [key, name] of [
    ["ArrowDown", "first"],
    ["End", "many-999"],
    ["k", "many-998"],
  ]) {
    await page.keyboard.press(key);
    await hasFocus(name);
  }
  await page.locator(".rows").evaluate((list) => list.scrollTo(0, 0));
  await sees(page, "many-10");
  await hasFocus("many-998");
  await page.keyboard.press("Tab");
  expect(await page.evaluate("document.activeElement.tagName")).toBe("TEXTAREA");
  await page.goto(`${url.origin}/#/swarms/test/clones/first`);
  await sees(page, "line 100000.");
  await page.getByRole("region", { name: "Transcript" }).evaluate((pane) => pane.scrollTo(0, 0));
  await sees(page, "line 1.");
  expect(await elements()).toBeLessThan(4000);

  await lab.roslin("tell", "test/first", "Give up");
  await lab.reaches("failed");
  stalled.destroy();
});
