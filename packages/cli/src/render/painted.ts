import { type ScreenLine, TRUE_COLOR } from "@roslin/client";
import type { Colors } from "../console.ts";

/** A row of a clone's terminal for a user's, with no code in it but colours. */
export function paintLine(line: ScreenLine, { isColorSupported }: Colors): string {
  const color = (kind: number, value?: number) => {
    if (value === undefined) return [];
    return value < TRUE_COLOR ? [kind, 5, value] : [kind, 2, (value >> 16) & 255, (value >> 8) & 255, value & 255];
  };
  const runs = line.map(({ text, fg, bg, bold, dim, italic, underline, inverse }) => {
    const codes = [
      bold && 1,
      dim && 2,
      italic && 3,
      underline && 4,
      inverse && 7,
      ...color(38, fg),
      ...color(48, bg),
    ].filter((code) => code !== undefined);
    return isColorSupported && codes.length > 0 ? `\x1b[${codes.join(";")}m${text}\x1b[0m` : text;
  });
  return runs.join("");
}
