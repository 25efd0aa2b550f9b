import { clearScreenDown, createInterface, cursorTo, type Interface, type Key, moveCursor } from "node:readline";
import { PassThrough } from "node:stream";
import type { Console, Footer } from "../console.ts";
import { Pastes } from "./paste.ts";

const MARK_PASTES = { on: "\x1b[?2004h", off: "\x1b[?2004l" };
/** How long after an Escape the rest of an arrow key's code may come. */
const ESCAPE_MS = 50;
const HISTORY = 500;

export interface EditorHandler {
  /** Called before the first key of a line is handled. */
  begin(): void;
  line(text: string): void;
  /** Ctrl-C on an empty line. On any other, it clears the line. */
  interrupt(): void;
  escape?(): void;
  /** Ctrl-D on an empty line, or the terminal's end. */
  end(): void;
}

/** A line of input at the foot of the terminal, with editing and history. All that the console prints goes above it. */
export class Editor implements Footer {
  private readonly pastes = new Pastes();
  private readonly keys = new PassThrough();
  private readonly lines: Interface;
  private header: string[] = [];
  private prompt = "";
  private isOpen = true;
  private isShown = false;

  /** `history` is oldest first. */
  constructor(
    private readonly console: Console,
    private readonly handler: EditorHandler,
    history: string[] = [],
  ) {
    this.lines = createInterface({
      input: this.keys,
      output: process.stderr,
      terminal: true,
      prompt: "",
      escapeCodeTimeout: ESCAPE_MS,
      historySize: HISTORY,
      history: history
        .slice(-HISTORY)
        .map((text) => this.pastes.fold(text))
        .reverse(),
    });
    this.lines.on("line", (line) => this.submit(line));
    this.lines.on("SIGINT", () => (this.lines.line === "" ? handler.interrupt() : this.clearLine()));
    this.lines.on("SIGTSTP", () => this.suspend());
    this.lines.on("close", () => this.isOpen && this.end());
    this.keys.on("keypress", (_text: string, key: Key) => key.name === "escape" && handler.escape?.());
    process.on("exit", this.close).on("SIGCONT", this.wake);
    this.show();
  }

  /** `header` holds rows that stand over the line while it is typed, and are gone once it is sent. */
  setPrompt(prompt: string, header: string[] = []): void {
    const whole = [...header, prompt].join("\n");
    if (whole === this.lines.getPrompt()) return;
    [this.prompt, this.header] = [prompt, header];
    this.lines.setPrompt(whole);
    if (this.isShown) this.lines.prompt(true);
  }

  above(write: () => void): void {
    const { rows } = this.lines.getCursorPos();
    this.erase(rows);
    write();
    // The editor redraws from as many rows up as its cursor stood down.
    process.stderr.write("\n".repeat(rows));
    this.lines.prompt(true);
  }

  readonly close = (): void => {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.hide();
    this.lines.close();
    process.off("exit", this.close).off("SIGCONT", this.wake);
  };

  private readonly read = (chunk: string): void => {
    if (this.lines.line === "") this.handler.begin();
    this.keys.write(this.pastes.keysFor(chunk));
  };

  private readonly end = (): void => {
    this.close();
    this.handler.end();
  };

  /** After `bg` it has to leave the terminal alone, until `fg`. */
  private readonly wake = (): void => {
    if (!this.isShown && this.console.isAttended) this.show();
  };

  private show(): void {
    this.isShown = true;
    process.stdin.setRawMode(true).setEncoding("utf8").on("data", this.read).on("end", this.end).resume();
    process.stderr.write(MARK_PASTES.on);
    this.console.err.footer = this;
    if (this.console.out.isTerminal) this.console.out.footer = this;
    process.stderr.write("\n".repeat(this.lines.getCursorPos().rows));
    this.lines.prompt(true);
  }

  private hide(): void {
    if (!this.isShown) return;
    this.isShown = false;
    this.console.err.footer = null;
    this.console.out.footer = null;
    this.erase(this.lines.getCursorPos().rows);
    process.stderr.write(MARK_PASTES.off);
    // A terminal that has gone cannot be put back, and says so with an error.
    process.stdin
      .off("data", this.read)
      .off("end", this.end)
      .on("error", () => {})
      .setRawMode(false)
      .pause();
  }

  private suspend(): void {
    this.hide();
    process.kill(0, "SIGTSTP");
  }

  private submit(line: string): void {
    // The editor has moved below what was typed. Only the line itself is to stay on the screen.
    const typed = this.prompt + line;
    this.erase(this.rowsOf([...this.header, typed].join("\n")));
    if (line.trim() !== "") process.stderr.write(`\n${typed}\n`);
    this.lines.prompt();
    if (line.trim() !== "") this.handler.line(this.pastes.unfold(line));
  }

  private rowsOf(text: string): number {
    const whole = this.lines.getPrompt();
    this.lines.setPrompt(text);
    const { rows } = this.lines.getCursorPos();
    this.lines.setPrompt(whole);
    return rows + 1;
  }

  private clearLine(): void {
    this.lines.write(null, { ctrl: true, name: "e" });
    this.lines.write(null, { ctrl: true, name: "u" });
  }

  private erase(rows: number): void {
    moveCursor(process.stderr, 0, -rows);
    cursorTo(process.stderr, 0);
    clearScreenDown(process.stderr);
  }
}
