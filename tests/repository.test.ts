import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { installed, test } from "@roslin/testkit";
import { expect } from "vitest";

test("the import check catches each kind of wrong import", ({ lab }) => {
  lab.write("packages/protocol/src/a.ts", 'import "node:fs";\nimport { b } from "@roslin/bus";');
  lab.write(
    "packages/cli/src/a.ts",
    'await import("nats");\nexport * from "../../bus/src/index.ts";\nimport "@roslin/client";',
  );
  const { status, stderr } = spawnSync(
    process.execPath,
    [installed("scripts", "check-imports.js"), lab.path("packages")],
    { encoding: "utf8" },
  );
  expect(status).toBe(1);
  expect(stderr.match(/"[^"]+"/g)).toEqual(['"nats"', '"../../bus/src/index.ts"', '"node:fs"', '"@roslin/bus"']);
});

test("scripts/roslin works from any folder and through a link, and says nothing once built", ({ lab }) => {
  symlinkSync(installed("scripts", "roslin"), lab.path("roslin"));
  const result = spawnSync("./roslin", ["--version"], { cwd: lab.folder, env: lab.env, encoding: "utf8" });
  expect(result).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/), stderr: "" });
});
