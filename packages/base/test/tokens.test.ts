import { readFileSync } from "node:fs";
import fc from "fast-check";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { clipToTokens, tokensInText } from "../src/index.ts";

const file = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

test.for([
  ["prose", file("../../../LICENSE").toLowerCase()],
  ["code", file("../src/redactor.ts")],
  ["a lock file", file("../../../pnpm-lock.yaml").slice(0, 20_000)],
  ["numbers", Array.from({ length: 999 }, (_, at) => at * 37).join("\n")],
  ["Japanese", "今日は晴れているので、公園まで歩いて昼ご飯を食べました。".repeat(20)],
])("the estimate for %s is near a real tokenizer's count", ([, text]) => {
  const ratio = tokensInText(text) / encode(text).length;
  expect(ratio).toBeGreaterThan(0.7);
  expect(ratio).toBeLessThan(1.5);
});

test("a clipped text fits, and is the start and end of the whole", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "7", " ", "😀", "日"), maxLength: 500, size: "max" });
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 200 }), (whole, tokens) => {
      const clipped = clipToTokens(whole, tokens, "|");
      const [start, end = ""] = clipped.split("|");
      expect([whole.startsWith(start), whole.endsWith(end), clipped.isWellFormed()]).toEqual([true, true, true]);
      expect(tokensInText(clipped)).toBeLessThanOrEqual(tokens);
    }),
  );
});
