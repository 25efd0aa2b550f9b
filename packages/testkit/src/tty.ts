import pty from "@lydell/node-pty";
import { type Env, pick } from "@roslin/system";
import xterm from "@xterm/headless";
import { until } from "./until.ts";

/** A program on a real PTY of 80 columns, seen through a terminal emulator as a person would see it. */
export class Tty {
  readonly exited: Promise<number>;
  /** All that it has written, codes included. */
  raw = "";
  private readonly child: pty.IPty;
  private readonly terminal = new xterm.Terminal({ cols: 80, rows: 24, scrollback: 5000, allowProposedApi: true });

  constructor([program = "", ...args]: string[], cwd: string, env: Env) {
    this.child = pty.spawn(program, args, {
      cols: 80,
      rows: 24,
      cwd,
      env: { ...pick(env, () => true), TERM: "xterm-256color" },
    });
    this.child.onData((data) => {
      this.raw += data;
      this.terminal.write(data);
    });
    this.exited = new Promise((resolve) =>
      this.child.onExit(({ exitCode, signal }) =>
        this.terminal.write("", () => resolve(signal ? 128 + signal : exitCode)),
      ),
    );
  }

  /** The screen and what has scrolled off it, with the rows of a wrapped line joined. */
  get text(): string {
    const buffer = this.terminal.buffer.active;
    let text = "";
    for (let row = 0; row < buffer.length; row++) {
      const line = buffer.getLine(row)?.translateToString(true) ?? "";
      text += buffer.getLine(row + 1)?.isWrapped ? line : `${line.trimEnd()}\n`;
    }
    return text.trimEnd();
  }

  press(keys: string): void {
    this.child.write(keys);
  }

  /** Closes the terminal, as closing its window does. */
  close(): void {
    (this.child as pty.IPty & { destroy(): void }).destroy();
  }

  async shows(wanted: string | RegExp): Promise<void> {
    const isShown = () => (typeof wanted === "string" ? this.text.includes(wanted) : wanted.test(this.text));
    await until(isShown).catch(() => {
      throw new Error(`The screen never showed ${wanted}:\n${this.text}`);
    });
  }
}
