import { SCREEN } from "@roslin/protocol";
import type { IBuffer, IBufferLine } from "@xterm/headless";

const ESC = "\x1b";
const BEL = "\x07";
/** Colours, titles and links, none of which moves the cursor or changes a character. */
const STYLES = new RegExp(`${ESC}\\[[\\d;:]*m|${ESC}\\][^${BEL}${ESC}]*(?:${BEL}|${ESC}\\\\)`, "g");
/** Erases the rest of the line. That does nothing unless the cursor has moved back. */
const ERASE_RIGHT = new RegExp(`${ESC}\\[0?K`, "g");
/** A sequence that no terminal uses. It is put before each tab, which would otherwise leave no trace on the screen. */
const TAB_MARK = { intermediates: "#", final: "t" };
const TAB_COLUMNS = 8;

/** For each row, the columns at which a tab was written. */
type Tabs = Map<number, Set<number>>;

/** What a person would see after `raw` had gone to their terminal, scrolled-off lines included. Tabs stay tabs. */
export async function render(raw: string): Promise<string> {
  const unstyled = raw.replace(STYLES, "");
  const plain = unstyled.replace(/(?<!\r)\r+\n/g, "\n").replace(ERASE_RIGHT, "");
  return (/[^\P{Cc}\n\t]/u.test(plain) ? await emulate(unstyled) : plain).toWellFormed();
}

export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

async function emulate(raw: string): Promise<string> {
  const { Terminal } = (await import("@xterm/headless")).default;
  // Cap the counts in control sequences: twelve bytes can ask for a character to be repeated a billion times.
  const capped = raw.replace(/(?<=\p{Cc}\[|\u009b)\d{4,}/gu, "999");
  const marked = capped.replaceAll("\t", `${ESC}${TAB_MARK.intermediates}${TAB_MARK.final}\t`);
  const widest = raw.length + ((marked.length - capped.length) / 3) * TAB_COLUMNS;
  const scrollback = countLines(raw) + Math.ceil(widest / SCREEN.cols);
  const terminal = new Terminal({ ...SCREEN, scrollback, convertEol: true, allowProposedApi: true, logLevel: "off" });
  const tabs: Record<IBuffer["type"], Tabs> = { normal: new Map(), alternate: new Map() };
  terminal.parser.registerEscHandler(TAB_MARK, () => {
    const { type, baseY, cursorY, cursorX } = terminal.buffer.active;
    tabs[type].set(baseY + cursorY, (tabs[type].get(baseY + cursorY) ?? new Set<number>()).add(cursorX));
    return true;
  });
  try {
    await new Promise<void>((resolve) => terminal.write(marked, resolve));
    const { normal, active } = terminal.buffer;
    const screens = active.type === "normal" ? [normal] : [normal, active];
    return screens
      .map((screen) => textOf(screen, tabs[screen.type]))
      .filter(Boolean)
      .join("\n");
  } finally {
    terminal.dispose();
  }
}

/** Lines that the terminal wrapped are joined again. */
function textOf(buffer: IBuffer, tabs: Tabs): string {
  let text = "";
  for (let row = 0; row < buffer.length; row++) {
    const cells = buffer.getLine(row);
    const line = cells ? withTabs(cells, tabs.get(row) ?? []) : "";
    text += buffer.getLine(row + 1)?.isWrapped ? line : `${line.trimEnd()}\n`;
  }
  return text.trimEnd();
}

/** A tab is put back if the cells that it skipped are still empty. At the right margin it skips none. */
function withTabs(line: IBufferLine, columns: Iterable<number>): string {
  let [text, done] = ["", 0];
  for (const from of [...columns].sort((a, b) => a - b)) {
    const to = Math.max(from, Math.min(from - (from % TAB_COLUMNS) + TAB_COLUMNS, SCREEN.cols - 1));
    let isEmpty = from >= done;
    for (let column = from; isEmpty && column < to; column++) isEmpty = !line.getCell(column)?.getCode();
    if (!isEmpty) continue;
    text += `${line.translateToString(false, done, from)}\t`;
    done = to;
  }
  return text + line.translateToString(true, done);
}
