import fc from "fast-check";
import { expect, test } from "vitest";
import { latestImages } from "../src/model/convert.ts";
import { SharedPrefixes } from "../src/model/shared-prefixes.ts";

test("a request keeps the newest images within the limits, and a dropped one never comes back", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 1_500_000 }), { minLength: 1, maxLength: 80, size: "max" });
  const property = fc.property(sizes, (lengths) => {
    const images = lengths.map((length) => ({ type: "image", data: { length } }));
    let [first, drops] = [0, 0];
    for (let count = 1; count <= images.length; count++) {
      const kept = latestImages(images.slice(0, count).map((image) => ({ role: "tool", content: [image] })));
      expect(kept.at(-1)).toBe(images[count - 1]);
      expect(kept.length).toBeLessThanOrEqual(20);
      expect(kept.reduce((sum, { data }) => sum + data.length, 0)).toBeLessThanOrEqual(16_000_000);
      expect(count - kept.length).toBeGreaterThanOrEqual(first);
      drops += Number(count - kept.length > first);
      first = count - kept.length;
    }
    expect(drops).toBeLessThanOrEqual(images.length / 5);
  });
  fc.assert(property, { numRuns: 30 });
});

test("if the sibling that goes first fails, one other takes its place, and the rest follow its reply", async () => {
  const prefixes = new SharedPrefixes();
  const entered = [];
  const leaveFirst = await prefixes.enter("p");
  const others = [1, 2, 3].map(() => prefixes.enter("p").then((leave) => entered.push(leave)));
  await prefixes.enter("another prefix");
  expect(entered).toHaveLength(0);

  leaveFirst(false);
  await Promise.race(others);
  await new Promise(setImmediate);
  expect([entered.length, prefixes.isCached("p")]).toEqual([1, false]);
  entered[0](true);
  await Promise.all(others);
  expect(prefixes.isCached("p")).toBe(true);
});
