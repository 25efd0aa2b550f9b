// Finds what an edit that missed was probably aimed at. It only explains the miss: a near match is never edited.

import type { Difference, Nearest } from "@roslin/protocol";
import { masked } from "./blanks.ts";
import { clipAround, excerptOf, lineNumbersIn, linesAround } from "./excerpt.ts";
import { includes } from "./search.ts";
import type { Span } from "./spans.ts";
import { sharedEnds } from "./text.ts";

/** The share of the old text's trigrams that a place needs to count as near. */
const MIN_SCORE = 0.5;
const HASH_BITS = 16;
const MAX = { differences: 3, shownLines: 40, lineChars: 160 };
/** How many lines from the best window's start the old text may really start. */
const SLACK_LINES = 5;
/** A shorter line, such as a closing brace, fits in too many places to show where the old text starts. */
const ANCHOR_CHARS = 8;

const INVISIBLE = /[\p{Cf}\p{Zs}\s]/gu;
const SINGLE_QUOTES = "'`‘’";
const QUOTES = new RegExp(`[${SINGLE_QUOTES}“”]`, "g");
const DASHES = /[‐-―−]/g;

/** Each is applied on top of those before it. The first that makes two lines equal names how they differ. */
const FOLDS: [Difference["kind"], (line: string) => string][] = [
  ["line_ends", (line) => line.replaceAll("\r", "")],
  ["trailing_space", (line) => line.trimEnd()],
  ["indentation", (line) => line.replace(/^[ \t]+/, "")],
  ["spacing", (line) => line.replace(/[ \t]/g, "")],
  ["invisible", (line) => line.normalize().replace(INVISIBLE, "")],
  ["quotes", (line) => line.replace(QUOTES, '"').replace(DASHES, "-")],
  ["escapes", (line) => line.replaceAll("\\", "")],
  ["case", (line) => line.toLowerCase()],
];

/** `text` has its secrets blanked, so that nothing here depends on them. The time is linear in both lengths. */
export function nearestTo(text: string, old: string): Nearest | null {
  const { span, score } = bestWindow(text, old);
  if (score < MIN_SCORE) return null;
  const wanted = old.split("\n");
  const around = linesAround(text, span, SLACK_LINES + wanted.length);
  const lines = text.slice(around.from, around.to).split("\n");
  const lineAt = lineNumbersIn(text);
  const firstLine = lineAt(around.from);
  const start = alignment(lines, wanted, lineAt(span.from) - firstLine);

  const differences: Difference[] = [];
  for (const [index, given] of wanted.entries()) {
    const line = lines[start + index];
    const ends = { isFirst: index === 0, isLast: index === wanted.length - 1 };
    const kind = line === undefined ? "file_end" : kindOf(line, given, ends);
    if (kind === null) continue;
    // A kind is told once. After a line of other text, the rest may no longer line up.
    if (!differences.some((each) => each.kind === kind))
      differences.push({ line: firstLine + start + index, kind, ...quotedPair(line ?? "", given) });
    if (kind === "text" || kind === "file_end" || differences.length === MAX.differences) break;
  }
  return { lines: excerptOf(text, [span], MAX.shownLines).lines, differences };
}

/**
 * Slides a window as long as `old` over the text, and keeps count of the trigrams that the two share. White space, the
 * case of letters and the style of quotes are ignored.
 */
function bestWindow(text: string, old: string): { span: Span; score: number } {
  const lacking = new Int32Array(1 << HASH_BITS);
  let size = 0;
  eachTrigram(old, (hash) => {
    lacking[hash] = (lacking[hash] ?? 0) + 1;
    size++;
  });
  const best = { span: { from: 0, to: 0 }, score: 0 };
  if (size === 0) return best;

  const [hashes, starts] = [new Int32Array(size), new Int32Array(size)];
  let [count, shared] = [0, 0];
  const adjust = (hash: number, by: number) => (lacking[hash] = (lacking[hash] ?? 0) + by);
  eachTrigram(text, (hash, from, to) => {
    const slot = count % size;
    if (count++ >= size && adjust(hashes[slot] ?? 0, 1) > 0) shared--;
    if (adjust(hash, -1) >= 0) shared++;
    hashes[slot] = hash;
    starts[slot] = from;
    if (shared / size <= best.score) return;
    best.score = shared / size;
    best.span = { from: starts[count < size ? 0 : count % size] ?? 0, to };
  });
  return best;
}

function eachTrigram(text: string, visit: (hash: number, from: number, to: number) => void): void {
  let [first, second, firstAt, secondAt] = [0, 0, -1, -1];
  for (let at = 0; at < text.length; at++) {
    const code = folded(text.charCodeAt(at));
    if (code < 0) continue;
    if (firstAt >= 0)
      visit(Math.imul(first * 16_411 + second * 131 + code, 0x9e3779b1) >>> (32 - HASH_BITS), firstAt, at + 1);
    first = second;
    second = code;
    firstAt = secondAt;
    secondAt = at;
  }
}

const FOLDED_CODES = new Map([
  ...[..."\\\u00a0\u200b\ufeff"].map((each) => [each.charCodeAt(0), -1] as const),
  ...[...`${SINGLE_QUOTES}“”`].map((each) => [each.charCodeAt(0), 0x22] as const),
]);

/** Negative for a character that is ignored. */
function folded(code: number): number {
  if (code >= 0x61 && code <= 0x7a) return code;
  if (code >= 0x41 && code <= 0x5a) return code + 0x20;
  return code > 0 && code <= 0x20 ? -1 : (FOLDED_CODES.get(code) ?? code);
}

/** The index in `lines` at which `wanted` starts. Its first line of substance is looked for near the index `near`. */
function alignment(lines: string[], wanted: string[], near: number): number {
  const lengths = wanted.map((line) => Math.min(line.trim().length, ANCHOR_CHARS));
  const index = lengths.indexOf(lengths.reduce((a, b) => Math.max(a, b)));
  const anchor = wanted[index] ?? "";
  const fitAt = (at: number) => {
    const line = lines[at] ?? "";
    const isSame = kindOf(line, anchor, { isFirst: index === 0, isLast: index === wanted.length - 1 }) !== "text";
    return isSame ? 2 : bestWindow(line, anchor).score;
  };
  // The nearest come first, so that they win a tie.
  const offsets = Array.from({ length: 2 * SLACK_LINES + 1 }, (_, step) => (step % 2 ? step + 1 : -step) / 2);
  const fits = offsets.map((offset) => fitAt(near + index + offset));
  return Math.max(0, near + (offsets[fits.indexOf(Math.max(...fits))] ?? 0));
}

/** How a line of the old text differs from the file's, or null. Its first and last lines may be parts of lines. */
function kindOf(line: string, given: string, ends: { isFirst: boolean; isLast: boolean }): Difference["kind"] | null {
  const fits = (a: string, b: string) =>
    ends.isFirst ? (ends.isLast ? includes(a, b) : a.endsWith(b)) : ends.isLast ? a.startsWith(b) : a === b;
  if (fits(line, given)) return null;
  let [a, b] = [line, given];
  for (const [kind, fold] of FOLDS) {
    const losesTab = (text: string) => fold(text).split("\t").length < text.split("\t").length;
    const isAboutTabs = kind !== "trailing_space" && losesTab(a) !== losesTab(b);
    [a, b] = [fold(a), fold(b)];
    if (fits(a, b)) return isAboutTabs ? "tabs" : kind;
  }
  return "text";
}

/** The two lines in quotes, around their first difference, with every character that does not show escaped. */
function quotedPair(whole: string, given: string): { file: string; given: string } {
  const from = whole.length > given.length + MAX.lineChars ? bestWindow(whole, given).span.from : 0;
  const line = whole.slice(from);
  const [at] = sharedEnds(line, given);
  const quoted = (text: string) =>
    JSON.stringify(masked(clipAround(text, at, MAX.lineChars))).replace(
      /(?! )[\p{Cf}\p{Z}\p{Mn}]/gu,
      (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
    );
  return { file: quoted(line), given: quoted(given) };
}
