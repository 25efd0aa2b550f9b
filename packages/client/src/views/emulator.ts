import { sanitize } from "@roslin/base";
import { SCREEN, type ScreenLine, type TerminalFrame, type TextRun, TRUE_COLOR } from "@roslin/protocol";
import type { IBufferCell, IBufferLine, Terminal } from "@xterm/headless";

/** The final letters of the escape codes that repeat something. Twelve bytes can ask for a billion repeats. */
const REPEATING = "b@ILMPSTXZ";
const MAX_REPEATS = 1000;
/** Whatever the last command left switched on is switched off. */
const RESET = "\x1b\\\x1b[?47l\x1b[!p";

/** Plays frames into a terminal that exists only in memory, so that all a viewer gets is text and colours. */
export class Emulator {
  private command: number | null = null;

  private constructor(private readonly terminal: Terminal) {}

  static async open(scrollback: number): Promise<Emulator> {
    const { Terminal } = (await import("@xterm/headless")).default;
    const terminal = new Terminal({ ...SCREEN, scrollback, convertEol: true, allowProposedApi: true, logLevel: "off" });
    for (const final of REPEATING)
      terminal.parser.registerCsiHandler({ final }, ([count]) => Number(count) > MAX_REPEATS);
    return new Emulator(terminal);
  }

  /** How a command's whole output looked in the end. */
  static async paint(raw: string, maxLines: number): Promise<ScreenLine[]> {
    const emulator = await Emulator.open(maxLines);
    await emulator.write(raw);
    const lines = emulator.lines(Infinity);
    emulator.terminal.dispose();
    return lines;
  }

  /** Shows a command's own line wherever the output changes from one command's to another's. */
  async play(frames: TerminalFrame[]): Promise<void> {
    let raw = "";
    for (const { terminal, command, text } of frames) {
      if (terminal !== this.command) {
        // A whole row of spaces wraps only if the cursor was not at the start of one.
        raw += `${RESET}${" ".repeat(SCREEN.cols)}\r\x1b[K\x1b[1m$ ${sanitize(command)}\x1b[0m\r\n`;
        this.command = terminal;
      }
      raw += text;
    }
    await this.write(raw);
  }

  /** The last `count` rows that have anything in them. */
  lines(count: number): ScreenLine[] {
    const { normal, active } = this.terminal.buffer;
    const rows = (active.type === "normal" ? [normal] : [normal, active]).flatMap((buffer) => {
      let end = buffer.length;
      const isBlank = (at: number) => buffer.getLine(at)?.translateToString(true).trim() === "";
      while (end > 0 && isBlank(end - 1)) end--;
      return Array.from({ length: Math.min(end, count) }, (_, at) => buffer.getLine(end - Math.min(end, count) + at));
    });
    const cell = normal.getNullCell();
    return rows.slice(-count).map((row) => (row ? runsOf(row, cell) : []));
  }

  private write(raw: string): Promise<void> {
    return new Promise((resolve) => this.terminal.write(raw, resolve));
  }
}

function runsOf(row: IBufferLine, cell: IBufferCell): ScreenLine {
  const runs: TextRun[] = [];
  let [last, end] = ["", row.length];
  const isBlank = (at: number) => row.getCell(at, cell)?.getChars().trim() === "" && cell.isBgDefault();
  while (end > 0 && isBlank(end - 1)) end--;
  for (let at = 0; at < end; at++) {
    if (!row.getCell(at, cell)?.getWidth()) continue;
    const text = sanitize(cell.getChars() || " ");
    const style = cell.isAttributeDefault() ? null : styleOf(cell);
    const id = style ? JSON.stringify(style) : "";
    const run = runs.at(-1);
    if (run && id === last) run.text += text;
    else runs.push({ text, ...style });
    last = id;
  }
  return runs;
}

function styleOf(cell: IBufferCell): Omit<TextRun, "text"> {
  return {
    ...(!cell.isFgDefault() && { fg: cell.getFgColor() + (cell.isFgRGB() ? TRUE_COLOR : 0) }),
    ...(!cell.isBgDefault() && { bg: cell.getBgColor() + (cell.isBgRGB() ? TRUE_COLOR : 0) }),
    ...(cell.isBold() && { bold: true }),
    ...(cell.isDim() && { dim: true }),
    ...(cell.isItalic() && { italic: true }),
    ...(cell.isUnderline() && { underline: true }),
    ...(cell.isInverse() && { inverse: true }),
  };
}
