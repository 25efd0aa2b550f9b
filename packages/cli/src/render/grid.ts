import stringWidth from "string-width";
import type { Colors } from "../console.ts";
import { wrapWithin } from "./width.ts";

const GAP = " │ ";
const NARROWEST_COLUMN = 12;
const SHARE_BEFORE = { left: 0, center: 0.5, right: 1 };

type Alignment = keyof typeof SHARE_BEFORE | null;

/** A table that fits `width`. Its widest columns wrap. If that is not enough, each row becomes a list of its cells. */
export function grid(head: string[], body: string[][], align: Alignment[], width: number, { dim }: Colors): string[] {
  const natural = head.map((title, at) =>
    body.reduce((most, cells) => Math.max(most, stringWidth(cells[at] ?? "")), stringWidth(title) || 1),
  );
  const widths = shrink(natural, width - GAP.length * (head.length - 1));
  if (!widths) {
    const listed = (cells: string[]) => head.flatMap((title, at) => wrapWithin(`${title}: ${cells[at] ?? ""}`, width));
    return (body.length > 0 ? body : [[]]).flatMap((cells) => ["", ...listed(cells)]).slice(1);
  }
  const rowsOf = (cells: string[]) => {
    const wrapped = widths.map((room, at) => wrapWithin(cells[at] ?? "", room));
    return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, row) =>
      widths
        .map((room, at) => pad(wrapped[at]?.[row] ?? "", room, align[at] ?? null))
        .join(dim(GAP))
        .trimEnd(),
    );
  };
  return [...rowsOf(head), dim(widths.map((room) => "─".repeat(room)).join("─┼─")), ...body.flatMap(rowsOf)];
}

/** Narrows the widest columns until all fit in `room`. Null if they cannot. */
function shrink(widths: number[], room: number): number[] | null {
  for (let most = Math.min(room, Math.max(NARROWEST_COLUMN, ...widths)); most >= NARROWEST_COLUMN; most--) {
    const narrowed = widths.map((width) => Math.min(width, most));
    if (narrowed.reduce((sum, width) => sum + width) <= room) return narrowed;
  }
  return null;
}

function pad(text: string, width: number, alignment: Alignment): string {
  const spare = Math.max(0, width - stringWidth(text));
  const before = Math.floor(spare * SHARE_BEFORE[alignment ?? "left"]);
  return " ".repeat(before) + text + " ".repeat(spare - before);
}
