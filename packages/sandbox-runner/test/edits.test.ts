import { Redactor } from "@roslin/base";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits, detailsOf } from "../src/files/edits.ts";
import { hasPastedNumbers, looksPasted } from "../src/files/line-numbers.ts";

const SECRET = "sk-test-0123456789abcdef";
const redactor = new Redactor([SECRET]);
const apply = (text, ...edits) => applyEdits(text, edits, { detailed: true, redactor });
const shown = (text, ...edits) => detailsOf(apply(text, ...edits), edits, redactor);
const missOf = (text, old, typed = "x") => apply(text, { old, new: typed }).misses[0];
const linesOf = (count, name = (at) => `line ${at};`) =>
  Array.from({ length: count }, (_, at) => `${name(at + 1)}\n`).join("");

const CODE = `${linesOf(5)}function greet(name) {
\tif (name === "") return 'nobody';
\tconst text = \`Hello, \${name}\`;

\treturn text.replace(/\\s+/g, " ");
}
${linesOf(5, (at) => `const after${at} = greet("café");`)}`;

test("edits are those of a plain replace, and the lines shown are true and hold every change", () => {
  const edit = fc.record({ line: fc.integer({ min: 1, max: 60 }), extra: fc.nat(2) });
  fc.assert(
    fc.property(fc.uniqueArray(edit, { selector: ({ line }) => line, minLength: 1, maxLength: 2 }), (picks) => {
      const edits = picks.map(({ line, extra }) => ({ old: `line ${line};`, new: `${"new\n".repeat(extra)}#${line}` }));
      const expected = edits.reduce((text, each) => text.replace(each.old, each.new), linesOf(60));
      expect(apply(linesOf(60), ...edits).text).toBe(expected);
      const { lines } = shown(linesOf(60), ...edits).changed;
      for (const [, number, line] of lines.matchAll(/^(\d+)\t(.*)$/gm))
        expect(line).toBe(expected.split("\n")[number - 1]);
      for (const { line } of picks) expect(`${lines}\n`).toContain(`\t#${line}\n`);
    }),
  );
});

test("only what really changed is shown, and that briefly", () => {
  const kept = linesOf(20);
  expect(shown(linesOf(30), { old: kept, new: kept.replace("line 9;", "nine") }).changed.lines).toBe(
    "7\tline 7;\n8\tline 8;\n9\tnine\n10\tline 10;\n11\tline 11;",
  );
  expect(shown("a\nb\n", { old: "b\n", new: "" }).changed.lines).toBe("1\ta");
  expect(shown("a\n", { old: "a", new: "a" })).toEqual({ isSame: true });
  expect(shown("a\n", { old: "a\n", new: linesOf(500) }).changed.lines).toMatch(/\n8\tline 8;\n…\n493\tline 493;/);
  expect(shown(`${"x".repeat(9000)}old${"y".repeat(9000)}`, { old: "old", new: "new" }).changed.lines).toMatch(
    /^1\t…x{60}newy+…$/,
  );
  const many = shown(linesOf(9000), { old: "0;", new: "0!", all: true });
  expect([many.replaced, many.changed.lines.length < 3500, many.changed.more > 800]).toEqual([900, true, true]);
});

test.for([
  ["tabs", 7, `function greet(name) {\n    if (name === "") return 'nobody';`],
  ["indentation", 7, `\t\tif (name === "") return 'nobody';\n\t\tconst text`],
  ["trailing_space", 6, "greet(name) { \n\tif (name"],
  ["spacing", 7, 'if(name==="")'],
  ["quotes", 7, 'return "nobody";'],
  ["quotes", 7, "return ‘nobody’;"],
  ["invisible", 8, "const\u00a0text ="],
  ["invisible", 12, 'after1 = greet("cafe\u0301")'],
  ["escapes", 10, "text.replace(/\\\\s+/g"],
  ["case", 8, "`hello, ${name}`"],
  ["line_ends", 6, "function greet(name) {\r\n\tif (name"],
  ["text", 8, "\tconst test = `Hello, ${name}`;"],
  ["text", 9, "\tconst text = `Hello, ${name}`;\n\treturn text.replace("],
  ["text", 8, `\n\tif (name === "") return 'nobody';\n\tlog();\n\tconst text = \`Hello`],
  ["text", 11, ");\nconst after1 = greet("],
  ["file_end", 18, 'const after5 = greet("café");\n\nend'],
])("a miss is explained by %s on line %i: %j", ([kind, line, old]) => {
  const { nearest } = missOf(CODE, old);
  expect(nearest.differences).toMatchObject([{ kind, line }]);
  if (kind !== "file_end") expect(nearest.lines).toContain(`${line}\t${CODE.split("\n")[line - 1]}`);
});

test("a difference is shown with what the eye would miss, also far into a line or in a file with CRLF", () => {
  expect(missOf("a\r\n\tone two\r\nb\r\n", " one\u00a0two\nb").nearest.differences).toEqual([
    { line: 2, kind: "invisible", file: '"\\tone two"', given: '" one\\u{a0}two"' },
  ]);
  const minified = linesOf(5000, (at) => `f(${at},"v${at}");`).replaceAll("\n", "");
  const [{ file }] = missOf(minified, "f(4000,'v4000');f(4001").nearest.differences;
  expect(file).toMatch(/^"f\(4000,/);
});

test("one wrong character anywhere in a block is found on its line", () => {
  const text = linesOf(200, (at) => `  total += weigh(item${at}, ${(at * 7919) % 1000});`);
  fc.assert(
    fc.property(fc.nat(190), fc.integer({ min: 1, max: 8 }), fc.nat(), (first, count, pick) => {
      const block = text.split("\n").slice(first, first + count);
      const wrong = block.with(pick % count, block[pick % count].replace("weigh", "weiqh")).join("\n");
      expect(missOf(text, wrong).nearest.differences).toMatchObject([
        { kind: "text", line: first + 1 + (pick % count) },
      ]);
    }),
  );
});

test("a miss says when nothing is near, the numbers were pasted, or the edit is there already", () => {
  expect(missOf(CODE, "SELECT * FROM users")).toEqual({ edit: 1, matches: 0 });
  expect(missOf(CODE, "9\n10\treturn").nearest).toBeDefined();
  expect(missOf(CODE, "5\tline 5;\n6\tfunction greet").hint).toBe("numbers");
  expect(missOf(CODE, "function hail(name)", "function greet(name)").hint).toBe("made");
});

test("every failed edit of a list is reported, by the lines of the unchanged file", () => {
  const edits = [
    { old: "line 1;\n", new: "" },
    { old: "greet(", new: "hail(" },
    { old: "line 1;", new: "one" },
  ];
  expect(apply(CODE, ...edits)).toMatchObject({
    state: "ambiguous",
    misses: [
      { edit: 2, matches: 6, lines: [6, 12, 13, 14, 15, 16] },
      { edit: 3, matches: 0, hint: "earlier_edit" },
    ],
  });
});

test("no result shows a part of a secret, and no edit cuts into one", () => {
  const text = `mode=test\n${"x".repeat(230)}${SECRET}\nkey=${SECRET}\n`;
  const results = [
    shown(text, { old: "mode", new: "kind" }),
    missOf(text, "key=sk-test-0123456789abcdeX"),
    missOf(text, "xxxxx\nkey ="),
  ];
  expect(JSON.stringify(results).replace(/"given":.*?X/, "")).not.toMatch(/sk-|cdef/);
  expect(apply(text, { old: "test", new: "live", all: true })).toEqual({ state: "refused", why: "in_secret" });
  expect(apply(text, { old: `key=${SECRET}`, new: "" }).text).not.toContain("key=");
});

test("pasted line numbers are told from a table's column of ids", () => {
  const table = "1\tAda\t36\n2\tBob\t41\n";
  expect(apply(CODE, { old: "line 3;", new: "3\tline three;" })).toEqual({ state: "refused", why: "numbered" });
  expect(apply(table, { old: "2\tBob\t41", new: "2\tBob\t42\n3\tCy\t9" }).text).toContain("3\tCy");
  expect([
    hasPastedNumbers("     1\tline 1;\n     2\n     3\tnew\nmore\n", CODE),
    hasPastedNumbers("1\t1\tAda\t36\n2\t2\tBob\t42\n", table),
    hasPastedNumbers(`${table}3\tCy\t9\n`, table),
  ]).toEqual([true, true, false]);
  expect([looksPasted("1\timport os\n2\t\n3\tmain()\n"), looksPasted(table)]).toEqual([true, false]);
});

test("a miss or many matches in one long line, or in equal lines, takes no quadratic time", () => {
  for (const text of ["ab ".repeat(3e5), "ab\r\nab\n".repeat(1e5)]) {
    expect(missOf(text, `${"ab\n".repeat(3000)}c`).matches).toBe(0);
    expect(missOf(text, "ab").lines[0]).toBe(1);
  }
  expect(missOf("0".repeat(2e6), `${"0".repeat(9000)}1${"0".repeat(9000)}`).matches).toBe(0);
  const mixed = `\r\n\n${`a${" ".repeat(80)}`.repeat(3e4)}\n`;
  expect(shown(mixed, { old: "a", new: "b\nc", all: true }).replaced).toBe(3e4);
});
