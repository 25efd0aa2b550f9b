import stringWidth from "string-width";

const STYLE = /(\p{Cc}\[[\d;]*m)/u;
const PLAIN = /^[ -~·…›→←│─━└✓✗]*$/;

/** One row of our own making, cut to `width` columns with its colours whole. */
export function cut(row: string, width: number): string {
  return measure(row, width).text;
}

/** The same, and padded if it is shorter. */
export function fit(row: string, width: number): string {
  const { text, used } = measure(row, width);
  return text + " ".repeat(Math.max(0, width - used));
}

/** Plain text as rows of at most `width` columns. */
export function wrap(text: string, width: number): string[] {
  return text.split("\n").flatMap((line) => {
    const rows = [""];
    let used = 0;
    for (const character of line.replaceAll("\t", "    ")) {
      const columns = widthOf(character);
      if (used + columns > width) {
        rows.push("");
        used = 0;
      }
      rows[rows.length - 1] += character;
      used += columns;
    }
    return rows;
  });
}

function measure(row: string, width: number): { text: string; used: number } {
  const parts = row.replaceAll("\t", "    ").replaceAll("\n", " ").split(STYLE);
  const whole = parts.reduce((sum, part, at) => sum + (at % 2 === 0 ? widthOf(part) : 0), 0);
  if (whole <= width) return { text: parts.join(""), used: whole };
  let [text, used, isFull] = ["", 0, width < 1];
  for (const [at, part] of parts.entries()) {
    if (at % 2 === 1) text += part;
    for (const character of at % 2 === 1 || isFull ? "" : part) {
      isFull = used + widthOf(character) >= width;
      text += isFull ? "…" : character;
      used += isFull ? 1 : widthOf(character);
      if (isFull) break;
    }
  }
  return { text, used };
}

function widthOf(text: string): number {
  return PLAIN.test(text) ? text.length : stringWidth(text);
}
