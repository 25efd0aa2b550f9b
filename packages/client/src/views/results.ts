import { listNames, type Redactor, RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { type Results, type Target, toFieldText } from "@roslin/protocol";
import { resultsOf, type SwarmState } from "@roslin/state";
import type { ResultsFormat } from "../api/swarm.ts";
import { Secrets } from "../secrets.ts";

/** A target's `clone` names a group here. */
export async function readResults(session: Session, { swarm, clone: group }: Target): Promise<Results> {
  const { state } = await session.find({ swarm });
  return resultsTable(state, group, Secrets.of(state, session.context.env).redactor);
}

/** The rows of the whole swarm, or of one list or stage, with secrets masked. */
export function resultsTable(state: SwarmState, group: string | undefined, redactor: Redactor): Results {
  if (group !== undefined && !state.groups.has(group)) {
    const fix = state.groups.size > 0 ? `It has: ${listNames(state.groups.keys())}.` : "Name only the swarm.";
    throw new RoslinError("not_found", `${state.name} has no list named "${group}". ${fix}`);
  }
  return redactor.deep(resultsOf(state, group ?? null));
}

/** The format that a file's name asks for. */
export function formatOf(file = ""): ResultsFormat {
  return /\.(jsonl|ndjson)$/i.test(file) ? "jsonl" : /\.(md|markdown)$/i.test(file) ? "markdown" : "csv";
}

export function formatResults({ columns, rows }: Results, format: ResultsFormat): string {
  if (format === "jsonl") return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
  const table = [columns, ...rows.map((row) => columns.map((name) => row[name]))];
  if (format === "csv") return table.map((cells) => `${cells.map(toCsvCell).join(",")}\n`).join("");
  const [head, ...body] = table.map((cells) => `| ${cells.map(toMarkdownCell).join(" | ")} |\n`);
  return [head, `|${"---|".repeat(columns.length)}\n`, ...body].join("");
}

/**
 * What Excel needs in order to read a file as UTF-8. Other programs may trip over it, so it is added only if it
 * matters.
 */
export function withByteOrderMark(csv: string): string {
  return /[^\0-\x7f]/.test(csv) ? `\ufeff${csv}` : csv;
}

/**
 * A spreadsheet would run a cell that begins with one of these signs, so an apostrophe goes first, unless it is a
 * number.
 */
function toCsvCell(value: unknown): string {
  const text = toFieldText(value);
  const isNumber = /^-\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text);
  const safe = /^\s*[=+\-@＝＋－＠]/.test(text) && !isNumber ? `'${text}` : text;
  return /[",;\t\r\n]|^\s|\s$/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function toMarkdownCell(value: unknown): string {
  return toFieldText(value)
    .replace(/[\\|`*[\]<>&~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replace(/\r\n?|\n/g, "<br>");
}
