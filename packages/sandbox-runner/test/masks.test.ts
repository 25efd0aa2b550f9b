import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@roslin/testkit";
import { expect, test } from "vitest";
import { planMasks } from "../src/masks.ts";

test("a server's arguments that name no file are ignored, and its script is read-only", () => {
  const workspace = tempFolder();
  writeFileSync(join(workspace, "server.js"), "");
  const readOnly = ["x".repeat(5000), "server.js/below", "absent", "server.js"].map((each) => join(workspace, each));
  const masks = planMasks(workspace, { hidden: [], readOnly }, join(workspace, "scratch"), process.env);
  expect(masks).toMatchObject([{ kind: "read-only", path: "server.js" }]);
});
