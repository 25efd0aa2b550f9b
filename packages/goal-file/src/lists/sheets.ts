import { fieldId, fieldOf, type ListShape, MAX_ITEMS } from "@roslin/protocol";
import { CsvError, parse } from "csv-parse/sync";
import { type Entry, listError } from "./items.ts";

const SEPARATORS = [",", ";", "\t", "|"];
/** How much is looked at to find the separator and the header. */
const PREVIEW_ROWS = 30;
const PREVIEW_CHARS = 200_000;
const ENOUGH = Symbol("enough rows");

interface Row {
  cells: string[];
  /** The line that it begins on. */
  line: number;
}

/** The rows of CSV or TSV. Every cell is text, and the names of the fields are in lower case. */
export function parseSheet(text: string, { key, fields }: ListShape, file: string): Entry[] {
  const wanted = key === undefined ? fields : [key, ...fields];
  const { separator, header } = findLayout(text.slice(0, PREVIEW_CHARS), wanted, file);
  const [top, ...rows] = split(text, separator, MAX_ITEMS + PREVIEW_ROWS + 1, file).slice(header);
  if (!top) return [];
  const width = rows.reduce((most, { cells }) => Math.max(most, widthOf(cells)), widthOf(top.cells));
  const long = rows.find(({ cells }) => widthOf(cells) > top.cells.length);
  if (long) {
    const why = `It has ${widthOf(long.cells)} cells, and the header on line ${top.line} has ${top.cells.length}.`;
    throw listError(
      file,
      `line ${long.line}`,
      `${why} Put quotes around a cell that holds ${JSON.stringify(separator)}.`,
    );
  }
  const isUsed = (at: number) => top.cells[at]?.trim() || rows.some(({ cells }) => cells[at]);
  const columns = namesOf(top, wanted, file).flatMap((name, at) => (at < width && isUsed(at) ? { name, at } : []));
  return rows.map(({ cells, line }) => ({
    value: Object.fromEntries(columns.map(({ name, at }) => [name, cells[at] ?? ""])),
    place: `line ${line}`,
  }));
}

/** The separator that gives the best header, and how many rows stand above that. */
function findLayout(text: string, wanted: string[], file: string): { separator: string; header: number } {
  const layouts = (/\.tsv$/i.test(file) ? ["\t", ...SEPARATORS] : SEPARATORS).map((separator) => {
    const rows = split(text, separator, PREVIEW_ROWS, null);
    const { header, found } = findHeader(rows, wanted);
    const { cells = [], line = 1 } = rows[header] ?? {};
    const below = rows.slice(header + 1);
    const regular = below.filter((row) => row.cells.length === cells.length).length / Math.max(1, below.length);
    // A sheet of one column may hold sentences with this sign in them. None of those is a header.
    const isSentence = separator !== "," && text.split("\n", line).at(-1)?.includes(`${separator} `);
    const isTable = cells.length > 1 && (header === 0 || found > 0 || (regular > 0.5 && !isSentence));
    const rank = [found, Number(isTable), isTable ? regular : 0, isTable ? cells.length - 2 * header : 0];
    return { separator, header: isTable || found > 0 ? header : 0, rank };
  });
  const compare = (a: number[], b: number[]) => a.map((each, at) => each - (b[at] ?? 0)).find(Boolean) ?? 0;
  return layouts.reduce((best, layout) => (compare(layout.rank, best.rank) > 0 ? layout : best));
}

/** The first row that has the most of the `wanted` fields, and is not much narrower than the rest, as a title is. */
function findHeader(rows: Row[], wanted: string[]): { header: number; found: number } {
  const filled = rows.map(({ cells }) => cells.filter(Boolean).length);
  const counts = rows.map(({ cells }) => {
    const names = Object.fromEntries(cells.map((cell) => [nameOf(cell), true]));
    return wanted.filter((field) => fieldOf(names, field)).length;
  });
  const [widest, found] = [Math.max(...filled), Math.max(0, ...counts)];
  // A column of row numbers often has no name.
  const isWide = ({ cells }: Row, at: number) =>
    (filled[at] ?? 0) > widest / 2 || (cells[0] === "" && filled[at] === widest - 1 && widthOf(cells) === widest);
  const header = rows.findIndex((row, at) => counts[at] === found && isWide(row, at));
  return { header: header >= 0 ? header : Math.max(0, counts.indexOf(found)), found };
}

/** Up to `most` rows that are not empty. Without a `file` to blame, a syntax error only ends the rows. */
function split(text: string, delimiter: string, most: number, file: string | null): Row[] {
  const rows: Row[] = [];
  let lastLine = 0;
  const add = (cells: string[], { lines }: { lines: number }) => {
    const all = cells.join("");
    // Excel takes a first line of this form as the separator.
    if (all.trim() !== "" && !(lines === 1 && /^sep=.?$/i.test(all)))
      rows.push({ cells, line: lines - all.split("\n").length + 1 });
    lastLine = lines;
    // The parser's own limit would count empty rows too.
    if (rows.length === most) throw ENOUGH;
    return null;
  };
  try {
    const lenient = { trim: true, relax_quotes: true, relax_column_count: true, skip_empty_lines: true };
    parse(text, { ...lenient, delimiter, record_delimiter: "\n", on_record: add });
  } catch (error) {
    if (error === ENOUGH) return rows;
    if (!(error instanceof CsvError)) throw error;
    const line = text.split("\n").findIndex((each, at) => at >= lastLine && each.trim() !== "") + 1;
    const fix = 'A quote here is not closed where its cell ends. Within a cell in quotes, write "" for a quote.';
    if (file !== null) throw listError(file, `line ${line}`, fix);
  }
  return rows;
}

/** A repeated name gets a number, unless the goal uses it, since either column could then be meant. */
function namesOf({ cells, line }: Row, wanted: string[], file: string): string[] {
  const names = new Set<string>();
  for (const [at, cell] of cells.entries()) {
    const name = nameOf(cell) || `column ${at + 1}`;
    if (names.has(name) && wanted.some((field) => fieldId(field) === fieldId(name)))
      throw listError(file, `line ${line}`, `Two columns are named "${name}". Rename one.`);
    let unique = name;
    for (let count = 2; names.has(unique); count++) unique = `${name} ${count > 20 ? at + count : count}`;
    names.add(unique);
  }
  return [...names];
}

function nameOf(cell: string): string {
  return cell.replace(/\s+/g, " ").trim().toLowerCase().normalize();
}

function widthOf(cells: string[]): number {
  return cells.findLastIndex(Boolean) + 1;
}
