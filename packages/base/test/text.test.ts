import fc from "fast-check";
import { expect, test } from "vitest";
import { clip, formatDuration, grouped, Redactor, RoslinError, toFailure } from "../src/index.ts";

test("however a text is split into chunks, it is redacted as if it were whole", () => {
  const redactor = new Redactor(["sk-sk-abcdef", "sk-sk-abcdef-longer"]);
  const text = fc
    .array(fc.constantFrom("sk-", "sk-sk-abcdef", "-longer", "-lo", "abc", "s", " "))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 9 }), (whole, size) => {
      const stream = redactor.stream();
      const chunks = whole.match(new RegExp(`.{1,${size}}`, "g")) ?? [];
      const streamed = chunks.map(stream.write).join("") + stream.end();
      expect(streamed).toBe(redactor.text(whole));
      expect(streamed).not.toContain("sk-sk-abcdef");
    }),
  );
});

test("a number's digits are grouped as in American English", () => {
  expect([0, 999, 1234567, -1234.5].map(grouped)).toEqual(["0", "999", "1,234,567", "-1,234.5"]);
});

test("durations read as a person would say them", () => {
  expect([40, 1500, 59_990, 90_000, 3_600_000].map(formatDuration)).toEqual(["40ms", "1.5s", "1m", "1m30s", "1h"]);
});

test("a secret that a clip has cut in two is still masked", () => {
  const redactor = new Redactor(["sk-0123456789abcdefghij"]);
  expect(redactor.text("a sk-01234567… b … c\n…\n89abcdefghij d")).toBe("a [redacted]… b … c\n…\n[redacted] d");
});

test("only the system's own error means a full disk", () => {
  const full = Object.assign(new Error("ENOSPC"), { errno: -28, code: "ENOSPC" });
  const missing = Object.assign(new Error("open 'No space left on device'"), { errno: -2, code: "ENOENT" });
  const errors = [
    new RoslinError("conflict", "No space left on device"),
    missing,
    full,
    new RoslinError("setup", "x", { cause: full }),
  ];
  expect(errors.map((error) => toFailure(error).code)).toEqual(["conflict", "internal", "disk_full", "disk_full"]);
});

test("a clipped text is well formed", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.integer({ min: 1, max: 9 }), (text, most) =>
      clip(text, most).isWellFormed(),
    ),
  );
});
