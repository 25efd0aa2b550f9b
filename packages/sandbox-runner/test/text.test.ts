import fc from "fast-check";
import { expect, test } from "vitest";
import { indexOf } from "../src/files/search.ts";
import { edited, hasEdit, rewritten } from "../src/files/text.ts";

const endings = fc.array(fc.constantFrom("\n", "\r\n"), { minLength: 2, maxLength: 12 });
const mark = fc.constantFrom("", "\ufeff");
const fileOf = (ends, name = (at) => `<${at}>`) => ends.map((end, at) => name(at) + end).join("");

test("a file that is written back as a model would write it is the same, byte for byte", () => {
  fc.assert(
    fc.property(mark, endings, (start, ends) => {
      const file = start + fileOf(ends, (at) => (at % 3 ? "same" : `<${at}>`));
      expect(rewritten(file, file.replaceAll("\r", "").replace("\ufeff", ""))).toBe(file);
    }),
  );
});

test("an edit across lines changes no byte outside its words, whatever the line ends", () => {
  fc.assert(
    fc.property(mark, endings, fc.nat(), (start, ends, pick) => {
      const at = pick % (ends.length - 1);
      const result = edited(start + fileOf(ends), { old: `<${at}>\n<${at + 1}>`, new: `<${at}>\n$&` });
      expect(result.text).toBe(start + fileOf(ends, (line) => (line === at + 1 ? "$&" : `<${line}>`)));
    }),
  );
});

test.for([
  ["aaa", "aa", "b", { matches: 2 }],
  ["a", "", "b", { matches: 0 }],
  ["a\r\nb\r\n", "a", "x\ny", { text: "x\r\ny\r\nb\r\n" }],
  ["a\r\nb\nc\n", "a", "x\ny", { text: "x\r\ny\r\nb\nc\n" }],
  ["a\r\nb\n", "a\r\n", "a\n", { text: "a\nb\n" }],
  ["a\r\nb\r\n", "a\r\n", "a\n", { text: "a\nb\r\n" }],
  ["a\r\nb\r\n", "\nb", "", { text: "a\r\n" }],
])("in %j, %j becomes %j", ([text, old, replacement, result]) =>
  expect(edited(text, { old, new: replacement })).toMatchObject(result),
);

test("each of all the matches gets the line end of its own line", () => {
  fc.assert(
    fc.property(endings, (ends) => {
      const result = edited(
        fileOf(ends, () => "a"),
        { old: "a", new: "x\ny", all: true },
      );
      expect(result.text).toBe(ends.map((end) => `x${end}y${end}`).join(""));
    }),
  );
});

test("an edit of all matches has been made only if none is left", () => {
  const rename = { old: "id", new: "user_id", all: true };
  expect(["user_id user_id", "user_id id", "id"].map((text) => hasEdit(text, rename))).toEqual([true, false, false]);
});

test("an edit that would fill the runner's memory is refused", () => {
  expect(edited("a".repeat(8e6), { old: "a", new: "b", all: true })).toBe("too_large");
  expect(edited("a".repeat(5e4), { old: "a", new: "b".repeat(1e5), all: true })).toBe("too_large");
});

test("the search for a long text finds what the native one does", () => {
  const textOf = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom("a", "b"), minLength, maxLength, size: "max" });
  const stretched = (text) => text.replaceAll("a", "a".repeat(130));
  fc.assert(
    fc.property(textOf(0, 40).map(stretched), textOf(2, 6).map(stretched), fc.nat(300), (text, wanted, from) => {
      expect(indexOf(text, wanted, from)).toBe(text.indexOf(wanted, from));
    }),
  );
});
