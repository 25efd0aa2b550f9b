// How `write` and `edit` change a file's text. A model writes "\n" and no byte-order mark, whatever the file has, so
// both tools convert its text to the file's own conventions.

import { isUtf8 } from "node:buffer";

const BOM = "\ufeff";

export function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

/** The text to write over `before`, with that file's line ends and byte-order mark. */
export function rewritten(before: string, typed: string): string {
  const mark = before.startsWith(BOM) && !typed.startsWith(BOM) && typed !== "" ? BOM : "";
  return mark + withLineEnds(typed, before.slice(mark.length), before);
}

/** `text` with the one occurrence of `old` replaced, or the number of occurrences if it is not one. */
export function edited(text: string, old: string, replacement: string): { text: string } | { matches: number } {
  const isLiteral = old.includes("\r") && (!isAllCrlf(text) || withoutReturns(old) === withoutReturns(replacement));
  const [plain, wanted] = isLiteral ? [text, old] : [withoutReturns(text), withoutReturns(old)];
  const at = wanted === "" ? -1 : plain.indexOf(wanted);
  if (at < 0) return { matches: 0 };
  // Overlapping occurrences count separately.
  if (plain.includes(wanted, at + 1)) return { matches: Math.max(2, plain.split(wanted).length - 1) };

  const [from, to] = isLiteral ? [at, at + old.length] : [offsetIn(text, at), offsetIn(text, at + wanted.length)];
  const lines = text.slice(from, text.indexOf("\n", to) + 1 || to);
  const fitted = isLiteral ? replacement : withLineEnds(replacement, lines, text);
  return { text: text.slice(0, from) + fitted + text.slice(to) };
}

/** Whether an edit has been made already. */
export function hasEdit(text: string, old: string, replacement: string): boolean {
  const [plain = "", before = "", after = ""] = [text, old, replacement].map(withoutReturns);
  return after !== "" && plain.includes(after) && (!plain.includes(before) || after.includes(before));
}

/** Each line keeps the end that it had in `replaced`. A new line gets the commonest end there, or else in `file`. */
function withLineEnds(typed: string, replaced: string, file: string): string {
  if (isAllCrlf(file)) return typed.replace(/\r?\n/g, "\r\n");
  if (!file.includes("\r\n") || typed.includes("\r\n")) return typed;
  const ends = new Map<string, string[]>();
  for (const line of replaced.split("\n").slice(0, -1).reverse()) {
    const text = line.replace(/\r$/, "");
    const known = ends.get(text) ?? [];
    known.push(text === line ? "\n" : "\r\n");
    ends.set(text, known);
  }
  const sample = replaced.includes("\n") ? replaced : file;
  const usual = 2 * (sample.split("\r\n").length - 1) > sample.split("\n").length - 1 ? "\r\n" : "\n";
  const lines = typed.split("\n");
  return lines.map((line, at) => (at === lines.length - 1 ? line : line + (ends.get(line)?.pop() ?? usual))).join("");
}

function isAllCrlf(text: string): boolean {
  return text.includes("\r\n") && !/(?<!\r)\n/.test(text);
}

function withoutReturns(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** Where a place in `withoutReturns(text)` lies in `text`. */
function offsetIn(text: string, place: number): number {
  let offset = place;
  for (let at = text.indexOf("\r\n"); at >= 0 && at < offset; at = text.indexOf("\r\n", at + 2)) offset += 1;
  return offset;
}
