import { messageOf } from "@roslin/base";
import { fieldOf, type ListShape, MAX_ITEMS } from "@roslin/protocol";
import { type Entry, listError, requireFewEnough } from "./items.ts";

const MAX_DEPTH = 50;
/** A string, a whole number, or a bracket. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])|[[\]{}]/g;

/** The values of a JSON array, of an object whose only field is one, or of JSON Lines. */
export function parseJson(text: string, { key, fields }: ListShape, list: string): Entry[] {
  const lines = numberedLines(text);
  const whole = tryParse(text, list);
  if ("value" in whole) {
    const { value } = whole;
    const [only, ...others] = Object.values(Object(value));
    const values = Array.isArray(value) ? value : others.length === 0 && Array.isArray(only) ? only : null;
    if (values) return values.map((each, at) => ({ value: each, place: `item ${at + 1}` }));
    // On one line it is one row of JSON Lines, unless it may as well be a wrapper around the list.
    const isRow =
      /\.(jsonl|ndjson)$/i.test(list) ||
      [key ?? [], fields].flat().some((field) => fieldOf(value, field) !== undefined);
    if (lines.length > 1 || (!isRow && others.concat([only]).some(Array.isArray)))
      throw listError(list, null, "This is one JSON object, and not a list. Make it an array.");
  } else if (lines.length < 2 || "error" in tryParse(lines[0]?.value ?? "", list)) {
    const offset = /position (\d+)/.exec(whole.error)?.[1];
    const place = offset === undefined ? null : `line ${text.slice(0, Number(offset)).split("\n").length}`;
    throw listError(list, place, `This is not valid JSON: ${whole.error}.`);
  }
  requireFewEnough(lines.length, list);
  return lines.map(({ value, place }) => {
    const parsed = tryParse(value, list);
    if ("error" in parsed) throw listError(list, place, `This is not valid JSON: ${parsed.error}.`);
    return { value: parsed.value, place };
  });
}

/** The lines that are not blank, without the spaces around them. It stops once they are too many for a list. */
export function numberedLines(text: string): (Entry & { value: string })[] {
  const entries: (Entry & { value: string })[] = [];
  for (const [at, line] of text.split("\n").entries()) {
    if (line.trim() !== "") entries.push({ value: line.trim(), place: `line ${at + 1}` });
    if (entries.length > MAX_ITEMS) break;
  }
  return entries;
}

/** A whole number that is too long for a double becomes text, so that an id keeps its digits. */
function tryParse(text: string, list: string): { value: unknown } | { error: string } {
  let depth = 0;
  const exact = text.replace(TOKEN, (token) => {
    depth += /^[[{]/.test(token) ? 1 : /^[\]}]/.test(token) ? -1 : 0;
    if (depth > MAX_DEPTH) throw listError(list, null, `This is nested deeper than the limit of ${MAX_DEPTH} levels.`);
    return /^[-\d]/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
  });
  try {
    return { value: JSON.parse(exact) };
  } catch (error) {
    return { error: messageOf(error).replace(/\s+/g, " ") };
  }
}
