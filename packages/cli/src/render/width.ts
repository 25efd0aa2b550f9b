import truncate from "cli-truncate";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";

/** One row, cut to `width` columns with its colours intact. */
export function cut(row: string, width: number): string {
  return truncate(withoutTabs(row).replaceAll("\n", " "), width);
}

/** The same, and padded if it is shorter. */
export function fit(row: string, width: number): string {
  const text = cut(row, width);
  return text + " ".repeat(Math.max(0, width - stringWidth(text)));
}

/** Breaks text at `width` columns, wherever that falls, and drops no character. */
export function wrap(text: string, width: number): string[] {
  return wrapAnsi(withoutTabs(text), width, { hard: true, wordWrap: false, trim: false }).split("\n");
}

/** Breaks a line between words. The last row keeps its trailing space, since more of the line may follow. */
export function wrapWords(line: string, width: number): string[] {
  return wrapAnsi(line, width, { trim: false })
    .replace(/ *\n */g, "\n")
    .split("\n");
}

/** Breaks text between words, and within a word that is wider than `width`. */
export function wrapWithin(text: string, width: number): string[] {
  return wrapAnsi(withoutTabs(text), width, { hard: true }).split("\n");
}

function withoutTabs(text: string): string {
  return text.replaceAll("\t", "    ");
}
