import { createInterface } from "node:readline/promises";
import { isatty } from "node:tty";
import { ACTIVE_CHARACTERS, isInForeground, sanitize } from "@roslin/client";
import picocolors from "picocolors";

export type Colors = ReturnType<typeof picocolors.createColors>;

/** Something at the foot of the terminal, such as a line being typed, that other output has to go above. */
export interface Footer {
  above(write: () => void): void;
}

/** One of the two output streams. */
export class Output {
  readonly colors: Colors;
  /** Aborts when the reader has gone, as `head` does. That is no reason to stop a swarm, so it is not an error. */
  readonly closed: AbortSignal;
  footer: Footer | null = null;

  constructor(
    private readonly stream: NodeJS.WriteStream,
    env: NodeJS.ProcessEnv,
  ) {
    const isForced = Boolean(env.FORCE_COLOR) && env.FORCE_COLOR !== "0";
    this.colors = picocolors.createColors(
      !env.NO_COLOR && (isForced || (stream.isTTY === true && env.TERM !== "dumb")),
    );
    const closing = new AbortController();
    stream.on("error", () => closing.abort());
    this.closed = closing.signal;
  }

  get isTerminal(): boolean {
    return this.stream.isTTY === true;
  }

  get columns(): number {
    return this.stream.columns || Infinity;
  }

  print(...lines: string[]): void {
    if (lines.length > 0) this.write(`${lines.join("\n")}\n`);
  }

  write(text: string | Uint8Array): void {
    if (this.footer) this.footer.above(() => this.stream.write(text));
    else this.stream.write(text);
  }

  drained(): Promise<unknown> {
    return new Promise((resolve) => this.stream.write("", resolve));
  }
}

export interface Streams {
  stdin(): NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
}

/** The CLI's streams. Results go to `out`, and progress, notes and warnings to `err`. */
export class Console {
  readonly out: Output;
  readonly err: Output;
  isJson = false;
  private input: NodeJS.ReadStream | undefined;

  constructor(
    private readonly streams: Streams,
    env: NodeJS.ProcessEnv,
  ) {
    this.out = new Output(streams.stdout, env);
    this.err = new Output(streams.stderr, env);
  }

  get stdin(): NodeJS.ReadStream {
    // Any use of a terminal that has closed is an error. The command hears of that from SIGHUP.
    this.input ??= this.streams.stdin().on("error", () => {});
    return this.input;
  }

  /** For a command that speaks a protocol on it. */
  get stdout(): NodeJS.WriteStream {
    return this.streams.stdout;
  }

  /** Whether a user can be asked something, and can type. */
  get isAttended(): boolean {
    return this.err.isTerminal && this.stdin.isTTY === true && isInForeground();
  }

  get isTerminalOpen(): boolean {
    return isatty(2);
  }

  /** Prints `data` for --json, and otherwise the lines for a user. */
  result(data: object, lines: (colors: Colors, columns: number) => string[]): void {
    this.out.print(...(this.isJson ? [toJson(data)] : lines(this.out.colors, this.out.columns)));
  }

  readonly note = (text: string): void => this.err.print(this.err.colors.dim(sanitize(text)));

  readonly warn = (text: string): void => this.err.print(`${this.err.colors.yellow("warning:")} ${sanitize(text)}`);

  /** Asks for a yes. With nobody at a terminal, the answer is no. */
  async confirm(question: string): Promise<boolean> {
    if (this.isJson || !this.isAttended) return false;
    const lines = createInterface({ input: this.stdin, output: this.streams.stderr });
    const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
    const answer = await Promise.race([lines.question(`${question} [y/N] `).catch(() => ""), closed]);
    lines.close();
    return /^y(es)?$/i.test(answer.trim());
  }
}

export function toJson(data: object): string {
  return JSON.stringify(data).replace(
    ACTIVE_CHARACTERS,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
