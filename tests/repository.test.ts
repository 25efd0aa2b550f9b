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

test("the import check finds a cycle of files, even one of types, and allows two paths to one file", ({ lab }) => {
  const check = () =>
    spawnSync(process.execPath, [installed("scripts", "check-imports.js"), lab.path("packages")], { encoding: "utf8" });
  lab.write("packages/base/src/a.ts", 'import "./b.ts";\nimport "./c.ts";');
  lab.write("packages/base/src/b.ts", 'import "./c.ts";');
  lab.write("packages/base/src/c.ts", "");
  expect(check()).toMatchObject({ status: 0, stderr: "" });
  lab.write("packages/base/src/c.ts", 'import type { B } from "./b.ts";');
  const stderr = "These files import each other: base/src/b.ts -> base/src/c.ts -> base/src/b.ts.\n";
  expect(check()).toMatchObject({ status: 1, stderr });
});

test("scripts/roslin works from any folder and through a link, and says nothing once built", ({ lab }) => {
  symlinkSync(installed("scripts", "roslin"), lab.path("roslin"));
  const result = spawnSync("./roslin", ["--version"], { cwd: lab.folder, env: lab.env, encoding: "utf8" });
  expect(result).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/), stderr: "" });
});
