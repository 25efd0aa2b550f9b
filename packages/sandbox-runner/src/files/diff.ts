import { clip, plural, type Redactor } from "@roslin/base";
import { isText } from "@roslin/system";
import { structuredPatch } from "diff";

/** Comparing blocks the runner, and the result has to fit in a log line. */
const MAX = { fileBytes: 2 * 1024 * 1024, compareMs: 250, chars: 16_000, lineChars: 500 };

/**
 * The hunks of a unified diff, or "" if nothing changed. `before` is null for a new file. If anything is left out, a
 * last line that starts with "…" says so.
 */
export function diffOf(before: Buffer | null, after: Buffer, redactor: Redactor): string {
  const old = before ?? Buffer.alloc(0);
  if (Math.max(old.length, after.length) > MAX.fileBytes) return "… no diff: the file is over 2 MiB";
  if (!isText(old) || !isText(after)) return "… no diff: the file is not text";
  // The whole texts are masked, because the end of a line or of a hunk may fall inside a secret.
  const masked = (bytes: Buffer) => redactor.text(bytes.toString());
  const patch = structuredPatch("", "", masked(old), masked(after), "", "", { context: 3, timeout: MAX.compareMs });
  if (!patch) return "… no diff: too many lines have changed";
  return shorten(
    patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ]),
  );
}

/** The format numbers an empty range by the line before it. */
function range(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}

function shorten(lines: string[]): string {
  let text = "";
  for (const [at, line] of lines.entries()) {
    if (text.length > MAX.chars) return `${text}… ${plural(lines.length - at, "more line")} left out`;
    text += `${clip(line, MAX.lineChars)}\n`;
  }
  return text.slice(0, -1);
}
