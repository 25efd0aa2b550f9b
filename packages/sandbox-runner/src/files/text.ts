// How `write` and `edit` change a file's text. A model writes "\n" and no byte-order mark, whatever the file has, so
// both tools convert its text to the file's own conventions.

import type { Replacement } from "@roslin/protocol";
import { includes, indexOf } from "./search.ts";
import type { Span, Splice } from "./spans.ts";

const BOM = "\ufeff";
/** These bound the runner's memory. Matches are counted up to one past the limit. */
const MAX = { matches: 100_000, chars: 32 * 1024 * 1024 };

/** The text to write over `before`, with that file's line ends and byte-order mark. */
export function rewritten(before: string, typed: string): string {
  const mark = before.startsWith(BOM) && !typed.startsWith(BOM) && typed !== "" ? BOM : "";
  return mark + lineEndsOf(before)(typed, before.slice(mark.length));
}

/**
 * `text` after a replacement, with the splices that really changed it. If the old text is not there exactly once, or
 * with `all` at least once, the result is the number of matches.
 */
export function edited(
  text: string,
  replacement: Replacement,
): { text: string; splices: Splice[]; replaced: number } | { matches: number } | "too_large" {
  const matches = matchesOf(text, replacement);
  if (matches.length === 0 || (matches.length > 1 && !replacement.all)) return { matches: matches.length };
  const growth = matches.length * (replacement.new.length - replacement.old.length);
  if (matches.length > MAX.matches || text.length + growth > MAX.chars) return "too_large";

  const withLineEnds = isLiteral(text, replacement) ? (typed: string) => typed : lineEndsOf(text);
  const [parts, splices]: [string[], Splice[]] = [[], []];
  let [done, lineEnd] = [0, 0];
  for (const { from, to } of matches) {
    if (lineEnd <= to) lineEnd = text.indexOf("\n", to) + 1 || Infinity;
    const ending = lineEnd === Infinity ? "" : text[lineEnd - 2] === "\r" ? "\r\n" : "\n";
    const old = text.slice(from, to);
    const fitted = withLineEnds(replacement.new, old + ending);
    parts.push(text.slice(done, from), fitted);
    done = to;
    if (fitted === old) continue;
    const [start, end] = sharedEnds(old, fitted);
    splices.push({ from: from + start, to: to - end, length: fitted.length - start - end });
  }
  return { text: parts.join("") + text.slice(done), splices, replaced: matches.length };
}

/** Where the old text is. Unless all are to be replaced, a second match counts even if it overlaps the first. */
export function matchesOf(text: string, replacement: Replacement): Span[] {
  const { old, all } = replacement;
  const isExact = isLiteral(text, replacement);
  const [plain, wanted] = isExact ? [text, old] : [withoutReturns(text), withoutReturns(old)];
  if (wanted === "") return [];
  const places: number[] = [];
  for (let at = indexOf(plain, wanted); at >= 0 && places.length <= MAX.matches; ) {
    places.push(at);
    at = indexOf(plain, wanted, at + wanted.length);
  }
  const overlapping = places.length === 1 && !all ? indexOf(plain, wanted, (places[0] ?? 0) + 1) : -1;
  if (overlapping >= 0) places.push(overlapping);
  const [fromOf, toOf] = isExact ? [Number, Number] : [offsetsIn(text), offsetsIn(text)];
  return places.map((at) => ({ from: fromOf(at), to: toOf(at + wanted.length) }));
}

/** Whether an edit has been made already. */
export function hasEdit(text: string, replacement: Replacement): boolean {
  const [plain = "", before = "", after = ""] = [text, replacement.old, replacement.new].map(withoutReturns);
  if (after === "" || !includes(plain, after)) return false;
  if (!includes(after, before)) return !includes(plain, before);
  return !replacement.all || !plain.split(after).some((part) => includes(part, before));
}

/** How many characters two texts share at their starts, and then at their ends. */
export function sharedEnds(a: string, b: string): [number, number] {
  const most = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < most && a[start] === b[start]) start++;
  while (start + end < most && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  return [start, end];
}

export function withoutReturns(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** Whether a replacement is about line ends, so that its texts mean exactly what they say. */
export function isLiteral(text: string, { old, new: typed }: Replacement): boolean {
  return old.includes("\r") && (!isAllCrlf(text) || withoutReturns(old) === withoutReturns(typed));
}

/** Each typed line keeps the end that it had in `replaced`. A new line gets the commonest end there, or in `file`. */
function lineEndsOf(file: string): (typed: string, replaced: string) => string {
  if (isAllCrlf(file)) return (typed) => typed.replace(/\r?\n/g, "\r\n");
  if (!file.includes("\r\n")) return (typed) => typed;
  const usualInFile = commonestEnd(file);
  return (typed, replaced) => {
    if (typed.includes("\r\n")) return typed;
    const ends = new Map<string, string[]>();
    for (const line of replaced.split("\n").slice(0, -1).reverse()) {
      const text = line.replace(/\r$/, "");
      const known = ends.get(text) ?? [];
      known.push(text === line ? "\n" : "\r\n");
      ends.set(text, known);
    }
    const usual = replaced.includes("\n") ? commonestEnd(replaced) : usualInFile;
    const lines = typed.split("\n");
    return lines.map((line, at) => (at === lines.length - 1 ? line : line + (ends.get(line)?.pop() ?? usual))).join("");
  };
}

function commonestEnd(text: string): string {
  return 2 * (text.split("\r\n").length - 1) > text.split("\n").length - 1 ? "\r\n" : "\n";
}

function isAllCrlf(text: string): boolean {
  return text.includes("\r\n") && !/(?<!\r)\n/.test(text);
}

/** Maps places in `withoutReturns(text)` to where they lie in `text`. They have to be given in order. */
function offsetsIn(text: string): (place: number) => number {
  let [returns, next] = [0, text.indexOf("\r\n")];
  return (place) => {
    for (; next >= 0 && next < place + returns; next = text.indexOf("\r\n", next + 2)) returns++;
    return place + returns;
  };
}
