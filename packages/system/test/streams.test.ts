import fc from "fast-check";
import { expect, test } from "vitest";
import { readAtMost, withinJsonLimits } from "../src/streams.ts";

async function* inChunks(text, size) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}
const read = (text, unit, size = 65_536) =>
  readAtMost(withinJsonLimits(inChunks(text, size), unit), 2e6).then(String, String);

test("JSON is refused at the same depth whatever its strings hold, and wherever it is cut into chunks", async () => {
  const tricky = fc.string({ unit: fc.constantFrom("[", "]", "{", '"', "\\", "\n", "é") });
  const check = async (text, depth, size) => {
    let value = text;
    for (let level = 0; level < depth; level++) value = level % 2 ? [text, value] : { [text]: value };
    const json = JSON.stringify(value);
    expect(await read(json, "whole", size)).toEqual(depth > 100 ? expect.stringContaining("nested 100 deep") : json);
  };
  await fc.assert(fc.asyncProperty(tricky, fc.integer({ min: 98, max: 103 }), fc.integer({ min: 30, max: 99 }), check));
});

test("values are counted for each line of a protocol, and over all the lines of a body", async () => {
  const lines = `a stray " quote [\n${`[${"1,".repeat(150_000)}1]\n`.repeat(2)}`;
  expect(await read(lines, "line")).toBe(lines);
  expect(await read(lines.replace('"', ""), "whole")).toContain("up to 200,000 values");
  expect(await read("a".repeat(2e6 + 1), "whole")).toContain("up to 2000000 bytes");
});
