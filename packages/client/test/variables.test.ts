import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { withVariables } from "../src/distill/variables.ts";

test("a value from the environment is filled in whatever quotes it stood in", () => {
  const { commands, vars } = withVariables(
    { commands: [`echo «env P» "it's «env P»" '$«env P»' \\'«env P»`] },
    expect.unreachable,
  );
  expect(vars).toEqual({ P: "${{ env.P }}" });
  expect(execFileSync("sh", ["-c", commands[0]], { env: { P: "x" }, encoding: "utf8" })).toBe("x it's x $x 'x\n");
});
