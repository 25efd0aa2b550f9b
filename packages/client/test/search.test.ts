import fc from "fast-check";
import { expect, test } from "vitest";
import { Search } from "../src/history/search.ts";

/** `sizes` are the steps of each clone. A tree is the number of steps that it holds, and each clone has its own file. */
async function search(sizes, resultAt, { width = 1, fileOf = (clone) => `f${clone}` } = {}) {
  let total = 0;
  const merges = sizes.map((size, clone) => {
    const suspect = (at, parts) => ({
      at,
      tree: async () => String(at),
      parts: async () => parts,
      paths: async () => [fileOf(clone)],
    });
    const steps = Array.from({ length: size }, () => suspect(++total, null));
    return suspect(total, steps);
  });
  const seen = [];
  const searching = new Search(async (trees) => trees.map((tree) => resultAt(Number(tree), seen.push(tree))), width);
  const { status, suspects = [] } = await searching.run("0", merges);
  expect(searching.checks).toBe(seen.length);
  return { status, found: suspects.map(({ at }) => at), checks: seen.length };
}

const brokenFrom = (first) => (at) => (at < first ? "pass" : "fail");
const history = fc
  .array(fc.integer({ min: 1, max: 8 }), { minLength: 1, maxLength: 12 })
  .chain((sizes) => fc.tuple(fc.constant(sizes), fc.integer({ min: 1, max: sizes.reduce((a, b) => a + b) })));
const widths = fc.integer({ min: 1, max: 8 });

test("any break among 50 clones of 20 steps is found in at most 30 checks, even if all change one file", async () => {
  for (let planted = 1; planted <= 1000; planted++) {
    const { status, found, checks } = await search(Array(50).fill(20), brokenFrom(planted), { fileOf: () => "log" });
    expect([status, found]).toEqual(["found", [planted]]);
    expect(checks).toBeLessThanOrEqual(30);
  }
});

test("steps that broke the check and were repaired before their merge are never blamed, at any width", () =>
  fc.assert(
    fc.asyncProperty(history, widths, fc.array(fc.nat(96)), async ([sizes, planted], width, slips) => {
      const ends = sizes.map((_, at) => sizes.slice(0, at + 1).reduce((a, b) => a + b));
      const isSlip = (at) => slips.includes(at) && at > 0 && at !== planted - 1 && !ends.includes(at);
      const resultAt = (at) => (isSlip(at) ? "fail" : brokenFrom(planted)(at));
      expect(await search(sizes, resultAt, { width })).toMatchObject({ status: "found", found: [planted] });
    }),
  ));

test("skipped steps are passed over, and named only if the break may be among them", () =>
  fc.assert(
    fc.asyncProperty(history, widths, fc.array(fc.nat(96)), async ([sizes, planted], width, skips) => {
      const total = sizes.reduce((a, b) => a + b);
      const isSkipped = (at) => skips.includes(at) && at > 0 && at < total;
      let [from, to] = [planted, planted];
      while (isSkipped(from - 1)) from--;
      while (isSkipped(to)) to++;
      expect(await search(sizes, (at) => (isSkipped(at) ? "skip" : brokenFrom(planted)(at)), { width })).toMatchObject({
        status: from === to ? "found" : "ambiguous",
        found: Array.from({ length: to - from + 1 }, (_, at) => from + at),
      });
    }),
  ));

test("a merge whose break a later merge repaired is not blamed", async () => {
  const resultAt = (at) => ((at >= 3 && at < 13) || at >= 18 ? "fail" : "pass");
  const fileOf = (clone) => ([1, 6].includes(clone) ? "shared" : `f${clone}`);
  expect(await search(Array(10).fill(2), resultAt, { fileOf })).toMatchObject({ status: "found", found: [18] });
});

test("a repair is found in any file, if few merges follow the break", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.boolean(), { maxLength: 7 }), widths, async (passes, width) => {
      const resultAt = (at) => ([true, ...passes][at] ? "pass" : "fail");
      const { found } = await search(Array(passes.length + 1).fill(1), resultAt, { width });
      expect(found).toEqual([passes.lastIndexOf(true) + 2]);
    }),
  ));

test("a merge whose steps all pass is blamed itself, and not its last step", async () => {
  const suspect = (tree, parts) => ({ tree: async () => tree, parts: async () => parts, paths: async () => [] });
  const merge = suspect("merged", [suspect("own", null)]);
  const searching = new Search(async (trees) => trees.map((tree) => (tree === "merged" ? "fail" : "pass")), 1);
  expect(await searching.run("base", [merge])).toMatchObject({ status: "found", suspects: [merge] });
});

test.for([
  ["passes_at_end", () => "pass"],
  ["fails_at_base", () => "fail"],
  ["skipped_at_end", () => "skip"],
  ["ambiguous", (at) => (at === 0 ? "skip" : "fail")],
  ["flaky", (_at, run) => (run % 2 === 0 ? "pass" : "fail")],
  ["flaky", (_at, run) => (run % 2 === 0 ? "fail" : "pass")],
  ["flaky", (_at, run) => (run < 3 ? "fail" : "pass")],
  ["flaky", (_at, run) => (run === 1 ? "fail" : "pass")],
])("a check that blames nobody is reported as %s", async ([status, resultAt]) => {
  expect((await search([3, 3, 3], resultAt)).status).toBe(status);
});
