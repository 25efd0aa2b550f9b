import { expect, test } from "vitest";
import { formatResults } from "../src/views/results.ts";

const column = (values, format) => formatResults({ columns: ["a"], rows: values.map((a) => ({ a })) }, format);

test("in CSV a formula stays text, and a number stays a number", () => {
  const cells = ["=1+1", "+49 30", "-1+2", "@me", "\t=x", "-5", -2.5, "007", null, { b: [1] }, "x;=y"];
  const expected = ["'=1+1", "'+49 30", "'-1+2", "'@me", `"'\t=x"`, "-5", "-2.5", "007", "", '"{""b"":[1]}"', '"x;=y"'];
  expect(column(cells, "csv")).toBe(`a\n${expected.join("\n")}\n`);
  expect(formatResults({ columns: ["=a"], rows: [] }, "csv")).toBe("'=a\n");
});

test("in Markdown a cell stays one cell of plain text", () => {
  expect(column(["a|b\n<img> [x](y) a_b"], "markdown")).toBe("| a |\n|---|\n| a\\|b<br>\\<img\\> \\[x\\](y) a_b |\n");
});
