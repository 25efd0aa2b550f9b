import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { itemVariables, MAX_ITEMS } from "@roslin/protocol";
import { tempFolder } from "@roslin/testkit";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { readGoal } from "../src/index.ts";
import { parseLines, parseResult, parseRows } from "../src/lists/index.ts";

const folder = tempFolder(afterAll);
mkdirSync(join(folder, "workspace"));
writeFileSync(join(folder, "workspace/t.csv"), "ID,First Name\n007,Ann\n8,Bo\n");

const read = (text) => readGoal({ text, file: "g.yaml", local: { folder, cwd: folder, env: {} } }).spec;
const values = (items) => items.map(({ text, isRow }) => (isRow ? JSON.parse(text) : text));
const rows = (text, shape = {}, file = "t.csv") => values(parseRows(text, { fields: [], ...shape }, file));
const result = (text) => values(parseResult(text, { fields: [] }, "It"));

describe("a sheet gives the same rows as a clean one", () => {
  const CLEAN = [
    { id: "007", title: "One, two", cost: "1,5" },
    { id: "8", title: 'A "b"\nc', cost: "" },
  ];
  const BODY = '007,"One, two","1,5"\n8,"A ""b""\nc",\n';
  test.each([
    ["as it is", `id,title,cost\n${BODY}`],
    ["with semicolons", 'id;title;cost\n007;One, two;1,5\n8;"A ""b""\nc";\n'],
    ["with tabs", 'id\ttitle\tcost\n007\tOne, two\t1,5\n8\t"A ""b""\nc"\t'],
    ["with Excel's first line", 'sep=;\nid;title;cost\n007;One, two;1,5\n8;"A ""b""\nc";\n'],
    ["with a title", `Tickets\n\nid,title,cost\n${BODY}`],
    ["with a title as wide as the sheet", `Tickets of March,,\n,,\nid,title,cost\n${BODY}`],
    ["in a code fence", `\`\`\`csv\nid,title,cost\n${BODY}\`\`\`\n`],
    ["with empty rows", `\nid,title,cost\n,,\n\n${BODY},,\n\n`],
    ["with capitals and spaces in the header", ` ID ,Title\u00a0, COST\n${BODY}`],
    ["with spaces after the commas", 'id, title, cost\n007, "One, two", "1,5"\n8, "A ""b""\nc"\n'],
    ["with empty columns", ',id,title,cost,\n,007,"One, two","1,5",\n,8,"A ""b""\nc",,\n'],
  ])("%s", (_name, text) => {
    expect(rows(text)).toEqual(CLEAN);
    expect(rows(text, { key: "id", fields: ["title"] })).toEqual(CLEAN);
  });

  test("if it has one column, whatever signs its cells hold", () => {
    const expected = [{ title: "a; b" }, { title: "c; d" }, { title: "e | f" }];
    expect(rows("title\na; b\nc; d\ne | f")).toEqual(expected);
    expect(rows("My list\n\nTitle\na; b\nc; d\ne | f", { fields: ["title"] })).toEqual(expected);
  });

  test("if its first column has no name, or its title is that of a field", () => {
    expect(rows(",a\n0,x\n1,y")).toEqual([
      { "column 1": "0", a: "x" },
      { "column 1": "1", a: "y" },
    ]);
    expect(rows("Title,\nid,title\n1,a", { fields: ["title"] })).toEqual([{ id: "1", title: "a" }]);
    expect(rows("cmd\nls | wc\ncat a | sort")).toEqual([{ cmd: "ls | wc" }, { cmd: "cat a | sort" }]);
    expect(rows("title\na; b\nc; d\ne; f")).toHaveLength(3);
    expect(rows("Tickets\nid;title\n1;a")).toEqual([{ id: "1", title: "a" }]);
  });

  test("whatever its cells hold", () => {
    const cell = fc.string({ unit: fc.constantFrom(...'a1 ,;\t|"\né') });
    const table = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 8 });
    const property = fc.property(table, fc.constantFrom(",", ";", "\t"), (cells, separator) => {
      const lines = [["id", "a", "b"], ...cells.map((row, at) => [String(at), ...row])];
      const quoted = (text) => (/^[a1é]*$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`);
      const text = lines.map((line) => line.map(quoted).join(separator)).join("\n");
      expect(rows(text, { key: "id" })).toEqual(cells.map(([a, b], at) => ({ id: String(at), a, b })));
    });
    fc.assert(property);
  });
});

test("empty rows do not count towards the limit, so the longest list is read whole", () => {
  const text = `id,t\n${Array.from({ length: MAX_ITEMS }, (_, at) => `${at},a\n,\n`).join("")}`;
  expect(rows(text)).toHaveLength(MAX_ITEMS);
  expect(() => rows(`${text}x,a`)).toThrow("up to 20,000 items");
});

test("a code fence around a whole file is no item, and one within it is kept", () => {
  expect(rows('```json\n[{"id": 1}]\n```\n', {}, "t.json")).toEqual([{ id: 1 }]);
  expect(values(parseLines("\n```\na\nb\n```", { fields: [] }, "t"))).toEqual(["a", "b"]);
  expect(rows('id,t\n1,"```\na\n```"')).toEqual([{ id: "1", t: "```\na\n```" }]);
  expect(() => rows("```\nid,t\n,a\n```", { key: "id" })).toThrow('line 3: Its "id" is empty.');
});

test("a repeated or missing name of a column loses no cell", () => {
  expect(rows("id,tag,Tag,\n1,a,b,c")).toEqual([{ id: "1", tag: "a", "tag 2": "b", "column 4": "c" }]);
});

test("JSON keeps its types, its nesting and the digits of a long id", () => {
  const expected = [{ id: "12345678901234567891", n: 1.5, by: { login: "x" } }, { id: "007" }];
  const [first, second] = ['{"id": 12345678901234567891, "n": 1.5, "by": {"login": "x"}}', '{"id": "007"}'];
  for (const text of [`[${first},\n${second}]`, `${first}\n\n${second}\n`, `{"issues": [${first}, ${second}]}`])
    expect(rows(text, { key: "id", fields: ["by.login"] }, "t.json")).toEqual(expected);
});

test.each([
  ['id,t\n1,"a\nb"\n\n1,c', { key: "id" }, 't.csv, line 5: The key "1" is also that of line 2.'],
  ["id,t\n1,a\n,b", { key: "id" }, 't.csv, line 3: Its "id" is empty.'],
  ["id,t\n1,a\n2,b,c", {}, "t.csv, line 3: It has 3 cells, and the header on line 1 has 2. Put quotes around"],
  ['id,t\n1,a\n2,"b\n3,c', {}, "t.csv, line 3: A quote here is not closed"],
  ["id,t,T\n1,a,b", { fields: ["t"] }, 't.csv, line 1: Two columns are named "t".'],
  ['{"id": 1}\n{"id": 2,}', {}, "t.csv, line 2: This is not valid JSON"],
  ['[{"id": 1},\n{"id": 1}]', { key: "id" }, 't.csv, item 2: The key "1" is also that of item 1.'],
  ['{"a": 1,\n"b": [2]}', {}, "one JSON object, and not a list"],
  ['{"total": 1, "items": ["a"]}', {}, "one JSON object, and not a list"],
  ["[".repeat(100_000), {}, "nested deeper than the limit of 50"],
  [`id,t\n${"1,a\n".repeat(MAX_ITEMS + 1)}`, {}, "A list may have up to 20,000 items."],
])("a faulty list is refused with its place (%#)", (text, shape, message) => {
  expect(() => rows(text, shape)).toThrow(message);
});

test("a result is a JSON array, JSON Lines or lines, and never a mix of JSON and words", () => {
  expect(result('["a", 2]')).toEqual(["a", "2"]);
  expect(result('Here they are:\n```json\n["a"]\n```\nThat is all.')).toEqual(["a"]);
  expect(result('{"id": 1}\n{"id": 2}')).toEqual([{ id: 1 }, { id: 2 }]);
  expect(result("[draft] a\n\n [1] b \n{c}")).toEqual(["[draft] a", "[1] b", "{c}"]);
  expect([result(""), result("[]")]).toEqual([[], []]);
  for (const text of ['They are:\n["a"]', 'They are: ["a", "b"].', '["a", "b"', '["a"]\nThat is all.'])
    expect(() => result(text), text).toThrow(/JSON/);
});

test("a model's words about its list, or its reply to a message, are no items", () => {
  const under = (rule, text) => () => values(parseResult(text, { fields: [] }, "It", rule));
  expect(under("no prose", "a.js\nb.js")()).toEqual(["a.js", "b.js"]);
  expect(under("no prose", "Here they are:\n- a\n- b")).toThrow("not a JSON array");
  expect(under("none", "Understood.")).toThrow("not a JSON array");
});

test("fields reach a goal as placeholders and its commands as variables, however they are spelt", () => {
  const { clones } = read(`clones:
  a: {each: {rows: t.csv, key: Id}, goal: "\${{ item.id }} \${{ item.first_name }} \${{ item.First Name }}"}
  b: {each: [{n: 007, by: {login: x}}], goal: "\${{ item.n }} \${{ item.by.login }}"}`);
  expect(clones.map(({ goals, member }) => [goals[0], member.key])).toEqual([
    ["007 Ann Ann", "007"],
    ["8 Bo Bo", "8"],
    ["007 x", undefined],
  ]);
  expect(itemVariables(clones[0])).toEqual({
    ITEM: '{"id":"007","first name":"Ann"}',
    ITEM_ID: "007",
    ITEM_FIRST_NAME: "Ann",
  });
});

test.each([
  [
    "a: {each: {rows: t.csv},\n    goal: '${{ item.frist name }}'}",
    /3:11: t.csv: No row has a field "frist name". Did you mean "first name"/,
  ],
  ["a: {each: {rows: t.csv},\n    commands: [echo $ITEM_IDD]}", /3:16: .*"idd". Did you mean "id"/],
  ["a: {each: {rows: t.csv}, goal: g}\n  b: {each: {from: a}, goal: '${{ item.x }}'}", /3:30: .*no.* field "x"/i],
  ["a: {each: {rows: t.csv, key: di}, goal: g}", /2:32: .*"di"/],
  ["a: {each: [x], goal: '${{ item.n }}'}", /plain values, and not rows/],
  ["a: {each: {rows: t.csv}, commands: ['echo ${{ item.first name }}']}", /Write "\$ITEM_FIRST_NAME"/],
  ["a: {each: [x], goal: '${{ result }}'}", /needs a clone whose `each` is \{from: GROUP\}/],
  ["a: {each: {from: plna}, goal: g}\n  plan: g", /2:20: No clone is named "plna". Did you mean "plan"/],
  ["a: {each: {from: b}, goal: g}\n  b: {each: {from: a}, goal: g}", /from each other: a → b → a/],
  ["a: {each: {from: b}, goal: g}\n  b: {after: a, goal: g}", /wait for each other/],
  ["a: {each: [x], goal: g}\n  b: {each: {from: a, only_new: yes}, goal: g}", /Set "only_new" there/],
  ["p: g\n  a: {each: {from: p}, goal: g, instructions: '${{ item }}'}", /3:47: .*can stand only in goal/],
  [
    "a: {each: [x], goal: g, result: {schema: {properties: {label: {}}}}}\n  b: {each: {from: a}, goal: '${{ result.lable }}'}",
    /has no field "lable". Did you mean "label"/,
  ],
])("a mistake in a list's goal is located (%#)", (clones, message) => {
  expect(() => read(`clones:\n  ${clones}`)).toThrow(message);
});

test("a variable that only looks like a field's is left alone", () => {
  const commands = `['ITEM_N=1; echo $ITEM_N', 'echo \${ITEM_NOTE:-none} $ITEM_KIND']`;
  expect(read(`vars: {ITEM_KIND: k}\nclones: {a: {each: {rows: t.csv}, commands: ${commands}}}`).clones).toHaveLength(
    2,
  );
});

test("plain items have no fields, so a command may use any variable", () => {
  expect(read("clones: {a: {each: [x], commands: ['. ./env; echo $ITEM_DIR']}}").clones).toHaveLength(1);
});
