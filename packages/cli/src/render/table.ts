import { stripVTControlCharacters } from "node:util";

/** A last cell may be given as a function of the columns that are left for it. */
export type Cell = string | ((room: number) => string);

/** Aligns rows in columns. The last cell of a row is not padded, so it may be long. */
export function table(rows: Cell[][], indent = "", columns = Infinity): string[] {
  const lengthOf = (cell: Cell) => (typeof cell === "string" ? stripVTControlCharacters(cell).length : 0);
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, lengthOf(cell));
  const pad = (cell: Cell, at: number) => (widths[at] ? cell + " ".repeat(widths[at] - lengthOf(cell) + 2) : "");
  return rows.map((row) => {
    const start = indent + row.slice(0, -1).map(pad).join("");
    const last = row.at(-1) ?? "";
    return (start + (typeof last === "string" ? last : last(columns - lengthOf(start)))).trimEnd();
  });
}
