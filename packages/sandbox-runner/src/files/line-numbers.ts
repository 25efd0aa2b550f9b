// A model may copy what `read` showed, numbers and all. A table with a column of ids looks the same, so a text is taken
// as pasted only if the file bears that out.

const NUMBER = /^ *(\d+)(?:\t|\r?$)/;

/** The text without its numbers, if it starts with a numbered line and most of its lines are numbered in sequence. */
export function withoutNumbers(typed: string): string | null {
  if (!/^ *\d+\t/.test(typed)) return null;
  const lines = typed.replace(/\n$/, "").split("\n");
  const numbers = lines.flatMap((line) => NUMBER.exec(line)?.[1] ?? []).map(Number);
  const inSequence = numbers.filter((number, at) => at === 0 || number === (numbers[at - 1] ?? 0) + 1);
  if (2 * inSequence.length <= lines.length) return null;
  return typed.replace(/^ *\d+(?:\t|(?=\r?$))/gm, "");
}

/** For a new file, which can bear nothing out. A table has the same number of columns in each row. */
export function looksPasted(typed: string): boolean {
  const lines = withoutNumbers(typed)?.trimEnd().split("\n") ?? [];
  const widths = new Set(lines.map((line) => line.split("\t").length));
  return lines.length > 1 && (widths.size > 1 || widths.has(1));
}

/** Whether `typed` holds lines of `file` with their numbers. `atLine` is the line that it would be put at. */
export function hasPastedNumbers(typed: string, file: string, atLine?: number): boolean {
  const bare = withoutNumbers(typed);
  if (bare === null) return false;
  if (Number.parseInt(typed, 10) === atLine && !/^ *\d+\t/m.test(file)) return true;
  const known = new Set(file.split(/\r?\n/));
  const lines = typed.split(/\r?\n/);
  return bare.split(/\r?\n/).some((line, at) => line.trim() !== "" && known.has(line) && !known.has(lines[at] ?? ""));
}
