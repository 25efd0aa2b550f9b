import { stripVTControlCharacters } from "node:util";

/** Aligns rows in columns. The last cell of a row is not padded, so it may be long. */
export function table(rows: string[][], indent = ""): string[] {
  const lengthOf = (cell: string) => stripVTControlCharacters(cell).length;
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, lengthOf(cell));
  const pad = (cell: string, at: number) => (widths[at] ? cell + " ".repeat(widths[at] - lengthOf(cell) + 2) : "");
  return rows.map((row) => (indent + row.slice(0, -1).map(pad).join("") + row.at(-1)).trimEnd());
}
