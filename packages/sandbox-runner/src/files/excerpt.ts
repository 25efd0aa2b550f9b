// Parts of a file, numbered as `read` numbers them. Every text here has its secrets blanked.

import { headOf } from "@roslin/base";
import { masked } from "./blanks.ts";
import type { Span } from "./spans.ts";

const CONTEXT_LINES = 2;
/** A model pays for an excerpt on every later step, and has just written most of it. */
const MAX = { lines: 16, lineChars: 240, chars: 3000 };
const GAP = "…";

/** The lines that hold the spans, with some around them. `more` counts the spans that there was no room for. */
export function excerptOf(text: string, spans: Span[], maxLines = MAX.lines): { lines: string; more: number } {
  const lineAt = lineNumbersIn(text);
  const blocks: string[] = [];
  let [next, room] = [0, MAX.chars];
  for (let first = spans[0]; first && room > 0; first = spans[next]) {
    const block = linesAround(text, first);
    // Spans whose lines touch are shown together. Only a span beyond the block needs a search for its line's ends.
    for (let span = spans[++next]; span; span = spans[++next]) {
      if (span.to <= block.to) continue;
      const around = linesAround(text, span);
      if (around.from > block.to) break;
      block.to = around.to;
    }
    const shown = numbered(text, block, lineAt(block.from), spans, maxLines);
    blocks.push(shown);
    room -= shown.length;
  }
  return { lines: blocks.join(`\n${GAP}\n`), more: spans.length - next };
}

/** Gives the number of the line at each position. They have to be given in order. */
export function lineNumbersIn(text: string): (at: number) => number {
  let [line, end] = [1, text.indexOf("\n")];
  return (at) => {
    for (; end >= 0 && end < at; end = text.indexOf("\n", end + 1)) line++;
    return line;
  };
}

/** The whole lines that a span touches, and `context` more on each side. */
export function linesAround(text: string, span: Span, context = CONTEXT_LINES): Span {
  const startOf = (at: number) => (at <= 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1);
  const endOf = (at: number) => text.indexOf("\n", at) + 1 || text.length;
  let [from, to] = [startOf(span.from), endOf(Math.max(span.from, span.to - 1))];
  for (let step = 0; step < context; step++) [from, to] = [startOf(from - 1), endOf(to)];
  return { from, to };
}

/** The part of a long line that is around position `at`. */
export function clipAround(line: string, at: number, length = MAX.lineChars): string {
  if (line.length <= length) return line;
  const from = Math.max(0, Math.min(at - Math.floor(length / 4), line.length - length));
  const part = headOf(line.slice(from), length).replace(/^[\udc00-\udfff]/, "");
  return (from > 0 ? GAP : "") + part + (from + length < line.length ? GAP : "");
}

/** A long block is shown by its first and last lines, and a long line by the part in which a span starts. */
function numbered(text: string, block: Span, firstLine: number, spans: Span[], maxLines: number): string {
  const lines = text.slice(block.from, block.to).replace(/\n$/, "").split("\n");
  const shown: string[] = [];
  let start = block.from;
  for (const [index, line] of lines.entries()) {
    const from = start;
    start += line.length + 1;
    if (lines.length <= maxLines + 3 || index < maxLines / 2 || index >= lines.length - maxLines / 2) {
      const span = spans.find((each) => each.from >= from && each.from <= from + line.length);
      shown.push(`${firstLine + index}\t${masked(clipAround(line, span ? span.from - from : 0))}`);
    } else if (shown.at(-1) !== GAP) shown.push(GAP);
  }
  return shown.join("\n");
}
