import type { Item, ListShape } from "@roslin/protocol";
import { onlyCodeBlockIn, withoutFence } from "../fences.ts";
import { listError, toItems } from "./items.ts";
import { numberedLines, parseJson } from "./json.ts";
import { parseSheet } from "./sheets.ts";

// From the text of a list to its items. Each function throws `bad_input`, with the place of the fault.

/** The start of a JSON array or object, as opposed to a line such as "[draft] Fix the parser". */
const JSON_START = /^\s*(\[\s*(["[{\]]|$|-?\d[\d.\s]*(,|\]\s*$))|\{\s*(["}]|$))/;

export function parseLines(text: string, shape: ListShape, file: string): Item[] {
  return toItems(numberedLines(withoutFence(text)), shape, file);
}

/** CSV, TSV, JSON or JSON Lines. */
export function parseRows(saved: string, shape: ListShape, file: string): Item[] {
  const text = withoutFence(saved);
  if (text.trim() === "") return [];
  const isJson = /\.(jsonl?|ndjson)$/i.test(file) || JSON_START.test(text);
  return toItems(isJson ? parseJson(text, shape, file) : parseSheet(text, shape, file), shape, file);
}

/** Which lines count as items. A model's may be a sentence about its list, or a reply to a message. */
export type LinesRule = "any" | "no prose" | "none";

const PROSE = /:$|^([-*•]|\d+[.)])\s/;

/** A clone's result: a JSON array, JSON Lines or lines. A model may put any of them in a code fence. */
export function parseResult(result: string, shape: ListShape, name: string, lines: LinesRule = "any"): Item[] {
  const text = onlyCodeBlockIn(result) ?? result;
  if (JSON_START.test(text)) return toItems(parseJson(text, shape, name), shape, name);
  const entries = numberedLines(text);
  const json = entries.find(({ value }) => JSON_START.test(value) || /:\s*\[\s*(["{].*)?\]\.?$/.test(value));
  if (json) throw listError(name, json.place, "This is JSON, among other text. Leave that text out.");
  if (lines === "none" || (lines === "no prose" && entries.some(({ value }) => PROSE.test(value))))
    throw listError(name, null, "This is not a JSON array.");
  return toItems(entries, shape, name);
}
