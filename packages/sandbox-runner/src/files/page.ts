import { headOf, type Redactor } from "@roslin/base";
import type { FilePage, FileRead } from "@roslin/protocol";
import { isText } from "@roslin/system";
import { blank, masked } from "./blanks.ts";
import type { Span } from "./spans.ts";

const NEWLINE = 0x0a;
/** Bytes taken on each side of a page, so that a secret which crosses its edge is recognised. */
const MARGIN = 64 * 1024;

/** The bytes of the file that are needed for a page that starts at `start`. */
export function windowFor(start: number, { maxChars }: FileRead): Span {
  return { from: Math.max(0, start - MARGIN), to: start + 3 * maxChars + MARGIN };
}

/**
 * The page that starts at byte `start` of a file, and the bytes that it shows. `bytes` holds the file's `windowFor` that
 * page. Null if it is not text.
 */
export function pageOf(bytes: Buffer, start: number, file: FileRead, redactor: Redactor) {
  const window = windowFor(start, file);
  const isFileEnd = bytes.length < window.to - window.from;
  const first = window.from === 0 ? 0 : characterAt(bytes, 3);
  const whole = bytes.subarray(first, isFileEnd ? bytes.length : characterAt(bytes, bytes.length - 1));
  if (!isText(whole)) return null;

  const at = characterAt(bytes, start - window.from);
  const blanked = Buffer.from(blank(whole.toString(), redactor, Buffer.byteLength));
  const rest = blanked.toString("utf8", at - first);
  const from = window.from + at;
  const { taken, page } = takeLines(rest, (file.column ?? 1) - (start - from), file);
  const shown = { from, to: taken === rest && isFileEnd ? Infinity : from + Buffer.byteLength(taken) };
  return { page: { ...page, text: redactor.text(masked(page.text)) }, shown };
}

/** As many whole lines as are wanted and fit, or else the start of the first. `text` starts at `column` of its line. */
function takeLines(text: string, column: number, file: FileRead): { taken: string; page: FilePage } {
  const { firstLine, lineCount = Infinity, maxChars, detailed } = file;
  const numberOf = (index: number) => (detailed ? `${firstLine + index}\t` : "");
  const lines: string[] = [];
  let end = 0;
  for (let room = maxChars; end < text.length && lines.length < lineCount; ) {
    const next = text.indexOf("\n", end) + 1 || text.length;
    const line = numberOf(lines.length) + text.slice(end, next);
    room -= line.length;
    if (room < 0) break;
    lines.push(line);
    end = next;
  }
  if (end === text.length) return { taken: text, page: { text: lines.join(""), nextLine: null } };
  if (lines.length > 0)
    return {
      taken: text.slice(0, end),
      page: { text: lines.join("").slice(0, -1), nextLine: firstLine + lines.length },
    };

  const taken = headOf(text, maxChars - numberOf(0).length);
  const nextColumn = column + Buffer.byteLength(taken);
  return { taken, page: { text: `${numberOf(0)}${taken}…`, nextLine: firstLine + 1, nextColumn } };
}

/** Where the character that holds byte `at` begins. */
function characterAt(bytes: Buffer, at: number): number {
  let start = at;
  while (start > Math.max(0, at - 3) && ((bytes[start] ?? 0) & 0xc0) === 0x80) start--;
  return start;
}

/** The bytes of a line, with its end. A line past the last is an empty span at the end of the file. */
export function spanOfLine(bytes: Buffer, line: number): Span {
  const after = (at: number) => bytes.indexOf(NEWLINE, at) + 1 || bytes.length;
  let from = 0;
  for (let at = 1; at < line && from < bytes.length; at++) from = after(from);
  return { from, to: after(from) };
}

export function linesIn(bytes: Buffer): number {
  let count = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === NEWLINE || at === bytes.length - 1) count++;
  return count;
}
