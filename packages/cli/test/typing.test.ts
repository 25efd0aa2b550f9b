import fc from "fast-check";
import { expect, test } from "vitest";
import { Pastes } from "../src/interactive/paste.ts";
import { readConsent } from "../src/interactive/question-queue.ts";
import { ScreenFilter } from "../src/render/screen.ts";

const cut = (text, places) => {
  const ends = [0, ...places.map((place) => place % (text.length + 1)).sort((a, b) => a - b), text.length];
  return ends.slice(1).map((end, at) => text.slice(ends[at], end));
};

test.for([
  ["y", { type: "approved", covers: 1 }],
  [" YES ", { type: "approved", covers: 1 }],
  ["y -5", { type: "approved", covers: 5 }],
  ["a", { type: "approved", covers: "all" }],
  ["n", { type: "denied", feedback: "" }],
  ["no, use git", { type: "denied", feedback: "use git" }],
  ["no need for that", { type: "denied", feedback: "no need for that" }],
  ["yes but not in /etc", { type: "denied", feedback: "yes but not in /etc" }],
  ["y 0", { type: "denied", feedback: "y 0" }],
])("%j at a request for consent", ([line, reply]) => expect(readConsent(line)).toEqual(reply));

test("a paste comes through whole and presses no key, wherever its chunks end", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab \n\t↵\x03é"), size: "large", maxLength: 900 });
  fc.assert(
    fc.property(text, fc.array(fc.nat()), (pasted, places) => {
      const pastes = new Pastes();
      const keys = ["\x1b[200~", ...cut(`${pasted}\x1b[201~`, places)].map((chunk) => pastes.keysFor(chunk)).join("");
      expect([/\p{Cc}/u.test(keys), pastes.unfold(keys)]).toEqual([false, pasted]);
    }),
  );
  expect(["one\rtwo\r", "one\r", "a\x1b\rb"].map((chunk) => new Pastes().keysFor(chunk))).toEqual([
    "one↵two\r",
    "one\r",
    "a↵b",
  ]);
});

test("an attached terminal gets colours and no other code, wherever chunks end", () => {
  const kept = ["text", "\r\n", "\x1b[1;31m", "\x1b[2K"];
  const dropped = [
    "\x1b]0;title\x07",
    "\x1b]52;c;eA==\x1b\\",
    "\x1b[6n",
    "\x1b[2J",
    "\x1b[?1049h",
    "\x1bc",
    "\x1bP+q\x1b\\",
    "\x07",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...kept, ...dropped)), fc.array(fc.nat()), (parts, places) => {
      const filter = new ScreenFilter(true);
      const shown = cut(parts.join(""), places).map((chunk) => filter.pass(chunk));
      expect(shown.join("")).toBe(parts.filter((part) => kept.includes(part)).join(""));
    }),
  );
});
