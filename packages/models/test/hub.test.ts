// These use a lab only for its folder and its sites. With these tags, it starts no stack.
// @module-tag own-stack
// @module-tag core

import { readFileSync } from "node:fs";
import { startProxy, test } from "@roslin/testkit";
import { expect } from "vitest";
import { obtainFromHub } from "../src/hub.ts";

test("a model is fetched through the user's proxy, and its token goes only to the hub", async ({ lab }) => {
  const storage = await lab.site({ "/file": "weights" });
  const hub = await lab.site({
    "/a/b/resolve/main/c": (_, response) => response.writeHead(302, { location: "http://storage.test/file" }).end(),
  });
  const proxy = await startProxy({ "hub.test": hub.url, "storage.test": storage.url });
  const env = { ROSLIN_CACHE: lab.folder, HF_ENDPOINT: "http://hub.test", HF_TOKEN: "t", HTTP_PROXY: proxy.url };
  expect(readFileSync(await obtainFromHub("a/b", "c", "", env, () => {}), "utf8")).toBe("weights");
  expect([hub, storage].map(({ visits }) => visits.at(-1).headers.authorization)).toEqual(["Bearer t", undefined]);
});
