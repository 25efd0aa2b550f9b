import { Redactor } from "@roslin/base";
import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffOf } from "../src/files/diff.ts";

const diff = (before, after, ...secrets) =>
  diffOf(before === null ? null : Buffer.from(before), Buffer.from(after), new Redactor(secrets));
const numbered = (word, count) => Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join("");

test("a diff turns the old text into the new", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "-- b", "\n", "\n"), size: "medium" });
  fc.assert(fc.property(text, text, (before, after) => applyPatch(before, diff(before, after)) === after));
  expect([diff(null, "a\n"), diff("a\n", ""), diff("a\n", "a\n")]).toEqual([
    "@@ -0,0 +1,1 @@\n+a",
    "@@ -1,1 +0,0 @@\n-a",
    "",
  ]);
});

test("a diff holds no part of a secret that spans lines, or that a cut falls in", () => {
  const [key, pem] = ["sk-0123456789abcdef", "BEGIN\n1\n2\n3\nprivate\nEND"];
  const text = diff(`${pem}\nold\n`, `${pem}\n${"x".repeat(492)}${key}\n`, key, pem);
  expect(text).toMatch(/^@@.*\n \[redacted\]\n-old\n\+x+\[redac…$/);
});

test("a diff says what it leaves out", () => {
  const long = diff(null, numbered("line", 5000));
  expect([long.length < 17_000, long]).toEqual([true, expect.stringMatching(/\n… 3,\d+ more lines left out$/)]);
  const lines = numbered("line", 100_000);
  expect(diff(lines, lines.split("\n").reverse().join("\n"))).toBe("… no diff: too many lines have changed");
  expect(diff("x".repeat(3e6), "")).toBe("… no diff: the file is over 2 MiB");
  expect(diff("\0", "a")).toBe("… no diff: the file is not text");
});
