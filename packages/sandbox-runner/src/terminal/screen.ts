import { SCREEN } from "@roslin/protocol";
import type { IBuffer } from "@xterm/headless";

/** What a person would see after `raw` had gone to their terminal, scrolled-off lines included. */
export async function render(raw: string): Promise<string> {
  const plain = raw.replace(/\r+\n/g, "\n");
  if (!/[^\P{Cc}\n\t]/u.test(plain)) return plain.toWellFormed();

  const { Terminal } = (await import("@xterm/headless")).default;
  const scrollback = countLines(raw) + Math.ceil(raw.length / SCREEN.cols);
  const terminal = new Terminal({ ...SCREEN, scrollback, convertEol: true, allowProposedApi: true, logLevel: "off" });
  try {
    // Cap the counts in control sequences: twelve bytes can ask for a character to be repeated a billion times.
    const capped = raw.replace(/(?<=\p{Cc}\[|\u009b)\d{4,}/gu, "999");
    await new Promise<void>((resolve) => terminal.write(capped, resolve));
    const { normal, active } = terminal.buffer;
    const screens = active.type === "normal" ? [normal] : [normal, active];
    return screens.map(textOf).filter(Boolean).join("\n").toWellFormed();
  } finally {
    terminal.dispose();
  }
}

export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Lines that the terminal wrapped are joined again. */
function textOf(buffer: IBuffer): string {
  let text = "";
  for (let row = 0; row < buffer.length; row++) {
    const line = buffer.getLine(row)?.translateToString(true) ?? "";
    text += buffer.getLine(row + 1)?.isWrapped ? line : `${line.trimEnd()}\n`;
  }
  return text.trimEnd();
}
