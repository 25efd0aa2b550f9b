import picocolors from "picocolors";
import { expect, test } from "vitest";
import { LogPrinter } from "../src/render/log.ts";
import { paintPatch } from "../src/render/patch.ts";

test("a patch is coloured by line, and a removed line is never taken for a header", () => {
  const colors = picocolors.createColors(true);
  const { bold, cyan, green, red } = colors;
  const patch =
    "diff --git a/q b/q\n--- a/q\n+++ b/q\n@@ -1,2 +1,2 @@\n same\n--- note\n+\x1b[2J\ndiff --git a/r b/r\n";
  expect(paintPatch(patch, colors)).toEqual([
    ...["diff --git a/q b/q", "--- a/q", "+++ b/q"].map(bold),
    cyan("@@ -1,2 +1,2 @@"),
    " same",
    red("--- note"),
    green("+\ufffd[2J"),
    bold("diff --git a/r b/r"),
  ]);
  expect(paintPatch("", colors)).toEqual([]);
});

test("a stream shows the start of a diff, and the log all of it", () => {
  const line = { level: 30, time: 0, clone: "a", type: "tool", msg: "write f", diff: `@@${"\n+x".repeat(40)}` };
  const print = (detail) => new LogPrinter(picocolors.createColors(false), detail, []).lines(line);
  expect(print("brief").slice(-2)).toEqual(["a │   +x", "a │   … 25 more lines in the log"]);
  expect(print("full")).toHaveLength(42);
});
