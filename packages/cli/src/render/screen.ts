import { sanitize, type TerminalFrame } from "@roslin/client";
import type { Console } from "../console.ts";

const ESC = "\x1b";
/** A control sequence, a string such as a title, or a short escape. Each may be cut off by the end of the text. */
const SEQUENCE = new RegExp(
  `${ESC}(?:\\[[0-?]*[ -/]*(?:[@-~]|$)|[\\]PX^_][^\\x07${ESC}]*(?:\\x07|${ESC}\\\\|${ESC}?$)|[ -/]*(?:[0-~]|$))|[\\r\\b\\x07]`,
  "g",
);
/** Colours, and moves and erasures within a few rows: what a prompt or a progress bar needs. */
const ALLOWED = /^(?:\r|[\b]|.\[(?:[\d;:]*m|\d{0,3}[CDGK]|\d?[AB]))$/;
const UNFINISHED = /^.(?:\[[0-?]*[ -/]*|[ -/]*|[\]PX^_]\P{Cc}*\p{Cc}?)$/su;
const LONGEST_HELD = 4096;

/** Passes on a command's terminal output, without the codes that could retitle, query or take over a user's terminal. */
export class ScreenFilter {
  private held = "";

  constructor(private readonly isTerminal: boolean) {}

  pass(chunk: string): string {
    const text = this.held + chunk;
    this.held = "";
    let shown = "";
    let at = 0;
    for (const { 0: code, index } of text.matchAll(SEQUENCE)) {
      shown += sanitize(text.slice(at, index));
      at = index + code.length;
      const isCutOff = at === text.length && code.startsWith(ESC) && !code.endsWith("\x07") && UNFINISHED.test(code);
      if (isCutOff && code.length < LONGEST_HELD) this.held = code;
      else if (this.isTerminal && ALLOWED.test(code)) shown += code;
    }
    return shown + sanitize(text.slice(at));
  }
}

/** Prints frames, with the command's line wherever the output turns to another command's. */
export class Screen {
  private terminal = 0;
  private isAtLineStart = true;
  private filter: ScreenFilter;

  constructor(private readonly console: Console) {
    this.filter = new ScreenFilter(console.out.isTerminal);
  }

  show(frame: TerminalFrame): void {
    const { out, isJson } = this.console;
    if (isJson) {
      this.console.result(frame, () => []);
      return;
    }
    if (frame.terminal !== this.terminal) {
      this.endLine();
      out.print(out.colors.bold(`$ ${sanitize(frame.command)}`));
      this.terminal = frame.terminal;
      this.filter = new ScreenFilter(out.isTerminal);
    }
    const text = this.filter.pass(frame.text);
    out.write(text);
    if (text !== "") this.isAtLineStart = text.endsWith("\n");
  }

  endLine(): void {
    const { out } = this.console;
    out.write(`${out.isTerminal ? "\x1b[0m" : ""}${this.isAtLineStart ? "" : "\n"}`);
    this.isAtLineStart = true;
  }
}
