import { fieldId, fieldOf, type ListShape, MAX_ITEMS } from "@roslin/protocol";
import { CsvError, parse } from "csv-parse/sync";
import { type Entry, listError } from "./items.ts";

const SEPARATORS = [",", ";", "\t", "|"];
/** How many rows are looked at to find the separator and the header. */
const PREVIEW_ROWS = 30;

interface Row {
  cells: string[];
  /** The line that it begins on. */
  line: number;
}

/** The rows of CSV or TSV. Every cell is text, and the names of the fields are in lower case. */
export function parseSheet(text: string, { key, fields }: ListShape, file: string): Entry[] {
  const wanted = key === undefined ? fields : [key, ...fields];
  const { separator, header } = findLayout(text, wanted, file);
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

/**
 * The separator, and how many rows stand above the header. The best header has the fields that the goal uses, and then
 * as many cells as the rows below it.
 */
function findLayout(text: string, wanted: string[], file: string): { separator: string; header: number } {
  const layouts = (/\.tsv$/i.test(file) ? ["\t", ...SEPARATORS] : SEPARATORS).map((separator) => {
    const rows = split(text, separator, PREVIEW_ROWS, null);
    const widest = Math.max(...rows.map(({ cells }) => cells.filter(Boolean).length));
    const found = rows.map(({ cells }) => {
      const row = Object.fromEntries(cells.map((cell) => [nameOf(cell), true]));
      return wanted.filter((field) => fieldOf(row, field)).length;
    });
    const best = Math.max(0, ...found);
    const isHeader = ({ cells }: Row, at: number) =>
      found[at] === best && cells.filter(Boolean).length > (best > 0 ? 0 : widest / 2);
    const header = Math.max(0, rows.findIndex(isHeader));
    const width = rows[header]?.cells.length ?? 0;
    const below = rows.slice(header + 1);
    const regular = below.filter(({ cells }) => cells.length === width).length / Math.max(1, below.length);
    // Without the goal's word for it, a header below the top has to have rows of its own.
    const isTable = width > 1 && (header === 0 || best > 0 || regular > 0.5);
    return {
      separator,
      header: isTable || best > 0 ? header : 0,
      score: best * 1e4 + (isTable ? 1e3 + regular * 1e3 + width - header * 2 : 0),
    };
  });
  return layouts.reduce((best, layout) => (layout.score > best.score ? layout : best));
}

/** Up to `most` rows that are not empty. Without a `file` to blame, a syntax error only ends the rows. */
function split(text: string, delimiter: string, most: number, file: string | null): Row[] {
  const rows: Row[] = [];
  let line = 1;
  const add = (cells: string[], { lines }: { lines: number }) => {
    const isBlank = cells.every((cell) => cell.trim() === "");
    // Excel takes a first line of this form as the separator.
    if (!isBlank && !(line === 1 && /^sep=.?$/i.test(cells.join(delimiter)))) rows.push({ cells, line });
    line = lines + 1;
    return isBlank ? null : [];
  };
  try {
    parse(text, {
      delimiter,
      record_delimiter: "\n",
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      to: most,
      on_record: add,
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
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
