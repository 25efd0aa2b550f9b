import { Redactor } from "@roslin/base";
import fc from "fast-check";
import { expect, test } from "vitest";
import { linesIn, pageOf, spanOfLine, windowFor } from "../src/files/page.ts";
import { subtract } from "../src/files/spans.ts";

function read(text, options, ...secrets) {
  const bytes = Buffer.from(text);
  const file = { firstLine: 1, column: 1, maxChars: 1000, detailed: true, ...options };
  const start = spanOfLine(bytes, file.firstLine).from + file.column - 1;
  const { from, to } = windowFor(start, file);
  return pageOf(bytes.subarray(from, to), start, file, new Redactor(secrets));
}

test("following the pages shows every character once, under its line's number, and leaves nothing unread", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "bcdefgh", "é", "😀", "\t", "\n", "\r\n"), size: "medium" });
  const lineCount = fc.constantFrom(undefined, 1, 3);
  fc.assert(
    fc.property(text, fc.integer({ min: 6, max: 60 }), lineCount, (whole, maxChars, lineCount) => {
      const lines = [];
      let unread = [{ from: 0, to: Number.MAX_SAFE_INTEGER }];
      for (let at = { firstLine: 1, column: 1 }; at.firstLine !== null; ) {
        const { page, shown } = read(whole, { ...at, maxChars, lineCount });
        const numbered = [...page.text.replace(/…$/, "").matchAll(/(\d+)\t([^\n]*)/g)];
        for (const [, number, line] of numbered) lines[number - 1] = (lines[number - 1] ?? "") + line;
        expect([page.text.length <= maxChars + 1, numbered.length <= (lineCount ?? 99)]).toEqual([true, true]);
        unread = subtract(unread, shown);
        at = page.nextColumn ? { ...at, column: page.nextColumn } : { firstLine: page.nextLine, column: 1 };
      }
      expect([lines.join("\n"), lines.length, unread]).toEqual([
        whole.replace(/\n$/, ""),
        linesIn(Buffer.from(whole)),
        [],
      ]);
    }),
  );
});

test("a page far into a line starts and ends at whole characters", () => {
  for (const column of [300_001, 300_002, 300_003, 300_004]) {
    const { page } = read("😀".repeat(200_000), { column, maxChars: 7 });
    expect(page).toMatchObject({ text: "1\t😀😀…", nextColumn: 300_009 });
  }
});

test("no range shows a part of a secret, and one that spans lines leaves the numbers true", () => {
  const [key, pem] = ["KKKKéKKKKKKK", "PPPP\nPPPP\nPPPP"];
  const text = `a=${key};\n${pem}\nlast\n`;
  expect(read(text, {}, key, pem).page.text).toBe(
    "1\ta=[redacted];\n2\t[redacted]\n3\t[redacted]\n4\t[redacted]\n5\tlast\n",
  );
  const range = fc.record({
    firstLine: fc.integer({ min: 1, max: 4 }),
    column: fc.integer({ min: 1, max: 5 }),
    lineCount: fc.integer({ min: 1, max: 3 }),
    maxChars: fc.integer({ min: 4, max: 40 }),
  });
  fc.assert(fc.property(range, (options) => !/[KPé]/.test(read(text, options, key, pem).page.text)));
});
